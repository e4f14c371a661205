"""The sizes of an OWL-ViT. The defaults are those of B/32."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.models.hub_config import HubConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class TowerConfig(HubConfig):
  hidden_size: int
  intermediate_size: int
  num_attention_heads: int
  num_hidden_layers: int = 12
  layer_norm_eps: float = 1e-5

  fixed: ClassVar[Mapping[str, Any]] = {"hidden_act": "quick_gelu"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextConfig(TowerConfig):
  hidden_size: int = 512
  intermediate_size: int = 2048
  num_attention_heads: int = 8
  vocab_size: int = 49408
  max_position_embeddings: int = 16


@dataclasses.dataclass(frozen=True, kw_only=True)
class VisionConfig(TowerConfig):
  hidden_size: int = 768
  intermediate_size: int = 3072
  num_attention_heads: int = 12
  image_size: int = 768
  patch_size: int = 32


@dataclasses.dataclass(frozen=True, kw_only=True)
class OwlVitConfig(HubConfig):
  text_config: TextConfig = TextConfig()
  vision_config: VisionConfig = VisionConfig()
  projection_dim: int = 512
