"""Loads transformers' OWL-ViT and OWLv2 object detection checkpoints."""

import jax.numpy as jnp
from jax.typing import DTypeLike

from rvos_jax.hub import ModelFiles
from rvos_jax.models.encoder import ENCODER_RENAMES
from rvos_jax.models.owlvit.config import Owlv2Config, OwlVitConfig
from rvos_jax.models.owlvit.model import OwlVit
from rvos_jax.weights import WeightTable, load_weights

_CONFIGS = {"owlvit": OwlVitConfig, "owlv2": Owlv2Config}
_TABLE = WeightTable(
  renames={
    r"^(owlvit|owlv2)\.": "",
    r"^vision_model\.(embeddings\.)?": "image_tower.",
    r"^text_model\.(embeddings\.)?": "text_tower.",
    **ENCODER_RENAMES,
    r"^(box_head|objectness_head)\.dense": r"\1.layers.",
    r"^class_head\.dense0": "class_embedding",
    r"^class_head\.logit": "class",
  },
  unused=frozenset(
    {
      # CLIP's whole-image head.
      r"(owlvit|owlv2)\.(logit_scale|visual_projection\.weight)",
      # Plain ranges, in older files.
      r".*\.embeddings\.position_ids",
    }
  ),
)


def load_owlvit(files: ModelFiles, *, dtype: DTypeLike = jnp.float32) -> OwlVit:
  """Loads an OWL-ViT or an OWLv2, whichever config.json describes."""
  values = files.config(*_CONFIGS)
  config = _CONFIGS[values["model_type"]].from_json(values)
  return load_weights(
    lambda rngs: OwlVit(config, rngs=rngs), files.weights, _TABLE, dtype=dtype
  )
