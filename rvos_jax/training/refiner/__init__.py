"""The refiner's training task and Khoreva et al.'s recipe."""

from rvos_jax.training.refiner.settings import Augmentation, FineTuning, Source
from rvos_jax.training.refiner.task import RefinerTask

__all__ = ["Augmentation", "FineTuning", "RefinerTask", "Source"]
