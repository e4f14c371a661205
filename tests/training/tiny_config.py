from rvos_jax.training.config import to_config
from tests.training.tiny import TinyTask


def get_config():
  return to_config(TinyTask(num_steps=6))
