"""The sizes of a SAM 2.1. The defaults are those of Hiera-T."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.models.hub_config import HubConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class HieraConfig(HubConfig):
  blocks_per_stage: tuple[int, ...] = (1, 2, 7, 2)
  embed_dim_per_stage: tuple[int, ...] = (96, 192, 384, 768)
  num_attention_heads_per_stage: tuple[int, ...] = (1, 2, 4, 8)
  window_size_per_stage: tuple[int, ...] = (8, 4, 14, 7)
  global_attention_blocks: tuple[int, ...] = (5, 7, 9)
  window_positional_embedding_background_size: tuple[int, int] = (7, 7)
  mlp_ratio: float = 4.0
  layer_norm_eps: float = 1e-6

  fixed: ClassVar[Mapping[str, Any]] = {
    "hidden_act": "gelu",
    "num_query_pool_stages": 3,
    "patch_padding": [3, 3],
    "patch_stride": [4, 4],
    "query_stride": [2, 2],
  }


@dataclasses.dataclass(frozen=True, kw_only=True)
class VisionConfig(HubConfig):
  backbone_config: HieraConfig = HieraConfig()
  fpn_hidden_size: int = 256

  fixed: ClassVar[Mapping[str, Any]] = {
    "fpn_top_down_levels": [2, 3],
    "num_feature_levels": 3,
  }


@dataclasses.dataclass(frozen=True, kw_only=True)
class PromptEncoderConfig(HubConfig):
  hidden_size: int = 256
  mask_input_channels: int = 16
  layer_norm_eps: float = 1e-6

  fixed: ClassVar[Mapping[str, Any]] = {"hidden_act": "gelu", "patch_size": 16}


@dataclasses.dataclass(frozen=True, kw_only=True)
class MaskDecoderConfig(HubConfig):
  hidden_size: int = 256
  mlp_dim: int = 2048
  num_attention_heads: int = 8
  attention_downsample_rate: int = 2
  num_multimask_outputs: int = 3
  iou_head_hidden_dim: int = 256
  dynamic_multimask_stability_delta: float = 0.05
  dynamic_multimask_stability_thresh: float = 0.98

  fixed: ClassVar[Mapping[str, Any]] = {
    "dynamic_multimask_via_stability": True,
    "iou_head_depth": 3,
    "num_hidden_layers": 2,
  }


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sam2Config(HubConfig):
  vision_config: VisionConfig = VisionConfig()
  prompt_encoder_config: PromptEncoderConfig = PromptEncoderConfig()
  mask_decoder_config: MaskDecoderConfig = MaskDecoderConfig()
  image_size: int = 1024
  num_maskmem: int = 7
  max_object_pointers_in_encoder: int = 16
  memory_attention_num_layers: int = 4
  memory_attention_feed_forward_hidden_size: int = 2048
  memory_encoder_output_channels: int = 64
  memory_fuser_num_layers: int = 2
  memory_fuser_intermediate_dim: int = 1024
  memory_fuser_kernel_size: int = 7
  sigmoid_scale_for_mem_enc: float = 20.0
  sigmoid_bias_for_mem_enc: float = -10.0

  fixed: ClassVar[Mapping[str, Any]] = {
    "enable_occlusion_spatial_embedding": True,
    "enable_temporal_pos_encoding_for_object_pointers": True,
    "mask_downsampler_hidden_act": "gelu",
    "mask_downsampler_padding": 1,
    "memory_attention_feed_forward_hidden_act": "relu",
    "memory_attention_num_attention_heads": 1,
    "memory_attention_rope_theta": 10000,
    "memory_fuser_hidden_act": "gelu",
    "multimask_max_pt_num": 1,
    "multimask_min_pt_num": 0,
    "multimask_output_for_tracking": True,
    "multimask_output_in_sam": True,
    "rope_parameters": {"rope_theta": 10000, "rope_type": "axial"},
  }

  @property
  def width(self) -> int:
    return self.vision_config.fpn_hidden_size
