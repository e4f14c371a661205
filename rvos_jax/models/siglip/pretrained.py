"""Loads transformers' `SiglipModel` checkpoints."""

import jax.numpy as jnp
from jax.typing import DTypeLike

from rvos_jax.hub import ModelFiles
from rvos_jax.models.encoder import ENCODER_RENAMES
from rvos_jax.models.siglip.config import SiglipConfig
from rvos_jax.models.siglip.model import Siglip
from rvos_jax.weights import StoredRows, WeightTable, load_weights

_TOKENS = "text_model.embeddings.token_embedding.weight"
_TABLE = WeightTable(
  renames={
    r"^vision_model\.(embeddings\.)?": "image_tower.",
    r"^text_model\.(embeddings\.)?": "text_tower.",
    r"head\.attention\.in_proj_": "head.query_key_value.",
    r"head\.attention\.out_proj": "head.out",
    r"^logit_scale": "log_scale",
    r"^logit_bias": "bias",
    **ENCODER_RENAMES,
  },
  unused=frozenset({_TOKENS, r".*\.position_ids"}),
)


def load_siglip(files: ModelFiles, *, dtype: DTypeLike = jnp.float32) -> Siglip:
  """The token table stays in the file, which must outlive the model."""
  config = SiglipConfig.from_json(files.config("siglip"))
  text = config.text_config
  tokens = StoredRows(
    files.weights, _TOKENS, shape=(text.vocab_size, text.hidden_size)
  )
  return load_weights(
    lambda rngs: Siglip(config, tokens, rngs=rngs),
    files.weights,
    _TABLE,
    dtype=dtype,
  )
