"""BERT (Devlin et al. 2019), as a text encoder."""

from rvos_jax.models.bert.config import BertConfig
from rvos_jax.models.bert.model import Bert, BertLayer
from rvos_jax.models.bert.pretrained import load_bert

__all__ = ["Bert", "BertConfig", "BertLayer", "load_bert"]
