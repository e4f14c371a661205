"""Zhao et al.'s network, which fuses appearance, motion and language."""

from rvos_jax.models.fusion.config import FusionConfig, TextConfig
from rvos_jax.models.fusion.language import EncodedSentence
from rvos_jax.models.fusion.model import EncodedFrame, Fusion, Inputs

__all__ = [
  "EncodedFrame",
  "EncodedSentence",
  "Fusion",
  "FusionConfig",
  "Inputs",
  "TextConfig",
]
