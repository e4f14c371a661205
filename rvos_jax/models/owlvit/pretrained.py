"""Loads transformers' `OwlViTForObjectDetection` checkpoints."""

import jax.numpy as jnp
from jax.typing import DTypeLike

from rvos_jax.hub import ModelFiles
from rvos_jax.models.owlvit.config import OwlVitConfig
from rvos_jax.models.owlvit.model import OwlVit
from rvos_jax.weights import WeightTable, load_weights

_TABLE = WeightTable(
  renames={
    r"^owlvit\.vision_model\.(embeddings\.)?": "image_tower.",
    r"^owlvit\.text_model\.(embeddings\.)?": "text_tower.",
    r"^owlvit\.": "",
    r"encoder\.layers": "blocks",
    r"self_attn\.q_proj": "attention.query",
    r"self_attn\.k_proj": "attention.key",
    r"self_attn\.v_proj": "attention.value",
    r"self_attn\.out_proj": "attention.out",
    r"fc1": "layers.0",
    r"fc2": "layers.1",
    r"pre_layernorm": "pre_norm",
    r"post_layernorm|final_layer_norm": "post_norm",
    r"layer_norm": "norm",
    r"^box_head\.dense": "box_head.layers.",
    r"^class_head\.dense0": "class_embedding",
    r"^class_head\.logit": "class",
  },
  unused=frozenset(
    {
      # CLIP's whole-image head.
      "owlvit.logit_scale",
      "owlvit.visual_projection.weight",
      # Plain ranges, in older files.
      "owlvit.text_model.embeddings.position_ids",
      "owlvit.vision_model.embeddings.position_ids",
    }
  ),
)


def load_owlvit(files: ModelFiles, *, dtype: DTypeLike = jnp.float32) -> OwlVit:
  config = OwlVitConfig.from_json(files.config("owlvit"))
  return load_weights(
    lambda rngs: OwlVit(config, rngs=rngs), files.weights, _TABLE, dtype=dtype
  )
