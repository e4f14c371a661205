"""Loads transformers' `Sam2VideoModel` checkpoints."""

import jax.numpy as jnp
from jax.typing import DTypeLike

from rvos_jax.hub import ModelFiles
from rvos_jax.models.sam2.config import Sam2Config
from rvos_jax.models.sam2.model import Sam2
from rvos_jax.weights import WeightTable, load_weights

_ROTATED = r"memory_attention\.blocks\..*\.(query|key)"

_TABLE = WeightTable(
  renames={
    # Attention, norms and MLPs, wherever they stand.
    r"\.q_proj": ".query",
    r"\.k_proj": ".key",
    r"\.v_proj": ".value",
    r"\.o_proj": ".out",
    r"self_attn": "self_attention",
    r"layer_norm(_final_attn)?": "norm",
    r"mlp\.proj_out|linear2|pointwise_conv2": "mlp.layers.1",
    r"linear1|pointwise_conv1": "mlp.layers.0",
    r"(_head|_mlps\.\d+|pointer_proj)\.layers\.0": r"\1.layers.1",
    r"proj_in": "layers.0",
    r"proj_out": "layers.2",
    # Image encoder.
    r"^vision_encoder": "image_encoder",
    r"patch_embed\.projection": "patch_embedding",
    r"pos_embed_window": "window_position",
    r"pos_embed": "background_position",
    r"attn\.qkv": "qkv",
    r"attn\.proj": "out",
    r"(\d)\.proj\.": r"\1.shortcut.",
    r"neck\.convs": "laterals",
    r"^mask_decoder\.conv_s0": "image_encoder.narrow4",
    r"^mask_decoder\.conv_s1": "image_encoder.narrow8",
    # Prompt encoder.
    r"shared_embedding": "position_code",
    r"positional_embedding": "frequencies",
    r"not_a_point_embed": "blank_embedding",
    r"point_embed": "label_embedding",
    r"no_mask_embed": "no_mask_embedding",
    r"\.mask_embed\.": ".",
    # Mask decoder.
    r"^shared_image_embedding": "mask_decoder.position_code",
    r"transformer\.layers": "blocks",
    r"transformer\.": "",
    r"(cross|final)_attn_(\w+_to_)": r"\2",
    r"obj_score_token": "presence_token",
    r"iou_token": "quality_token",
    r"upscale_conv(\d)\.weight": r"upscale\1.spread.weight",
    r"upscale_conv": "upscale",
    r"output_hypernetworks_mlps": "mask_heads",
    r"iou_prediction_head": "quality_head",
    r"pred_obj_score_head": "presence_head",
    # Memory.
    r"mask_downsampler\.layers": "downsamplers",
    r"mask_downsampler\.final_conv": "mask_projection",
    r"memory_fuser\.layers": "blocks",
    r"^memory_attention\.layers": "memory_attention.blocks",
    r"cross_attn_image": "cross_attention",
    r"^memory_temporal_positional_encoding": "memory_attention.age_embedding",
    r"^temporal_positional_encoding_projection_layer": (
      "memory_attention.pointer_age_projection"
    ),
    r"^object_pointer_proj": "pointer_head",
    r"^no_object_pointer": "hidden_pointer",
    r"^occlusion_spatial_embedding_parameter": "hidden_embedding",
  },
  layouts={
    r".*_position": "1 d h w -> h w d",
    r".*\.spread\.kernel": "i o h w -> i (h w o)",
    r".*\.taps": "d 1 h w -> (h w) d",
    r".*\.age_embedding": "age 1 1 m -> age m",
    r"hidden_.*": "1 d -> d",
    # Neighbouring channels become halves; see `positions.rotate`.
    _ROTATED + r"\.kernel": "(o pair) i -> i (pair o)",
    _ROTATED + r"\.bias": "(o pair) -> (pair o)",
  },
  axis_sizes={"pair": 2},
  unused=frozenset({"no_memory_positional_encoding"}),
)


def load_sam2(files: ModelFiles, *, dtype: DTypeLike = jnp.float32) -> Sam2:
  config = Sam2Config.from_json(files.config("sam2_video"))
  return load_weights(
    lambda rngs: Sam2(config, rngs=rngs), files.weights, _TABLE, dtype=dtype
  )
