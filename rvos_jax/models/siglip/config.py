"""The sizes of a SigLIP. The defaults are those of B/16 at 224 pixels."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.models.encoder import EncoderConfig
from rvos_jax.models.hub_config import HubConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class TowerConfig(EncoderConfig):
  layer_norm_eps: float = 1e-6

  fixed: ClassVar[Mapping[str, Any]] = {"hidden_act": "gelu_pytorch_tanh"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextConfig(TowerConfig):
  vocab_size: int = 32000
  max_position_embeddings: int = 64
  projection_size: int | None = None  # by default, `hidden_size`


@dataclasses.dataclass(frozen=True, kw_only=True)
class VisionConfig(TowerConfig):
  image_size: int = 224
  patch_size: int = 16


@dataclasses.dataclass(frozen=True, kw_only=True)
class SiglipConfig(HubConfig):
  text_config: TextConfig = TextConfig()
  vision_config: VisionConfig = VisionConfig()
