"""The fusion network's training task and Zhao et al.'s recipe."""

from rvos_jax.training.fusion.settings import Augmentation
from rvos_jax.training.fusion.task import FusionTask
from rvos_jax.training.fusion.trained import TrainedFusion

__all__ = ["Augmentation", "FusionTask", "TrainedFusion"]
