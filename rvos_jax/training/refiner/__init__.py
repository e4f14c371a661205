"""The refiner's training task and Khoreva et al.'s recipe."""

from rvos_jax.training.refiner.settings import Augmentation, FineTuning
from rvos_jax.training.refiner.task import RefinerTask
from rvos_jax.training.settings import Source

__all__ = ["Augmentation", "FineTuning", "RefinerTask", "Source"]
