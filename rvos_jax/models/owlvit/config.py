"""The sizes of an OWL-ViT or OWLv2. The defaults are B/32's and B/16's."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.models.encoder import EncoderConfig
from rvos_jax.models.hub_config import HubConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class TowerConfig(EncoderConfig):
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
  image_size: int = 768
  patch_size: int = 32


@dataclasses.dataclass(frozen=True, kw_only=True)
class OwlVitConfig(HubConfig):
  text_config: TextConfig = TextConfig()
  vision_config: VisionConfig = VisionConfig()
  projection_dim: int = 512

  has_objectness: ClassVar[bool] = False
  pads_frames: ClassVar[bool] = False  # to a square, instead of stretching


@dataclasses.dataclass(frozen=True, kw_only=True)
class Owlv2VisionConfig(VisionConfig):
  patch_size: int = 16


@dataclasses.dataclass(frozen=True, kw_only=True)
class Owlv2Config(OwlVitConfig):
  vision_config: VisionConfig = Owlv2VisionConfig()

  has_objectness: ClassVar[bool] = True
  pads_frames: ClassVar[bool] = True
