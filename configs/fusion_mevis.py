"""Zhao et al.'s network on MeViS, whose sentences describe motion.

  rvos prepare mevis --root MEVIS --data-dir DATA
  rvos train fusion_mevis --workdir runs/mevis --config.data_dir=DATA

Hardware: sized for 8 GPUs or TPU cores. It has not been run.
Aim: none is published, since MeViS is newer than the paper. The schedule is
A2D's, made longer for a larger set.
"""

import ml_collections

from rvos_jax.configs import fusion_a2d
from rvos_jax.training.settings import Source


def get_config() -> ml_collections.ConfigDict:
  config = fusion_a2d.get_config()
  config.train_data = (Source("mevis", "train"),)
  config.eval_data = (Source("mevis", "valid_u"),)
  config.num_steps = 120_000
  config.eval_every = 20_000
  return config
