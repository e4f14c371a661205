"""The sizes of a BERT. The defaults are those of bert-base-uncased."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.models.hub_config import HubConfig


@dataclasses.dataclass(frozen=True, kw_only=True)
class BertConfig(HubConfig):
  vocab_size: int = 30522
  hidden_size: int = 768
  intermediate_size: int = 3072
  num_attention_heads: int = 12
  num_hidden_layers: int = 12
  max_position_embeddings: int = 512
  type_vocab_size: int = 2
  layer_norm_eps: float = 1e-12
  hidden_dropout_prob: float = 0.1
  attention_probs_dropout_prob: float = 0.1

  fixed: ClassVar[Mapping[str, Any]] = {
    "hidden_act": "gelu",
    "is_decoder": False,
    "position_embedding_type": "absolute",
  }
