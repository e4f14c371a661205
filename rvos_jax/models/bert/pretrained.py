"""Loads transformers' BERT checkpoints, with or without pretraining heads."""

import jax.numpy as jnp
from jax.typing import DTypeLike

from rvos_jax.hub import ModelFiles
from rvos_jax.models.bert.config import BertConfig
from rvos_jax.models.bert.model import Bert
from rvos_jax.weights import WeightTable, load_weights

_TABLE = WeightTable(
  renames={
    r"^bert\.": "",
    r"gamma$": "weight",
    r"beta$": "bias",
    r"_embeddings": "",
    r"^encoder\.layer": "layers",
    r"attention\.self": "attention",
    r"attention\.output\.dense": "attention.out",
    r"attention\.output\.LayerNorm": "norm1",
    r"intermediate\.dense": "mlp.layers.0",
    r"output\.dense": "mlp.layers.1",
    r"output\.LayerNorm": "norm2",
    r"LayerNorm": "norm",
  },
  unused=frozenset({r"cls\..*", r"(bert\.)?pooler\..*", r".*\.position_ids"}),
)


def load_bert(files: ModelFiles, *, dtype: DTypeLike = jnp.float32) -> Bert:
  """Returns the model with dropout off; `train()` switches it on."""
  config = BertConfig.from_json(files.config("bert"))
  model = load_weights(
    lambda rngs: Bert(config, rngs=rngs), files.weights, _TABLE, dtype=dtype
  )
  model.eval()
  return model
