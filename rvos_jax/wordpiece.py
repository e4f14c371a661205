"""BERT's tokens, at a fixed length."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Int

from rvos_jax.errors import InputError
from rvos_jax.hub import ModelFiles
from rvos_jax.hub_tokenizer import load_tokenizer

WORDPIECE_FILES = ("tokenizer.json", "vocab.txt", "tokenizer_config.json")


class WordPiece:
  """Threads may share one, and a pickled one opens without transformers."""

  def __init__(self, files: ModelFiles, *, length: int):
    if length < 3:
      raise InputError(f"a length of {length} tokens leaves no room for a word")
    loaded = load_tokenizer(files, "BertTokenizer")
    self._tokenizer = loaded.backend_tokenizer
    self._tokenizer.enable_truncation(length)
    self._tokenizer.enable_padding(length=length, pad_id=loaded.pad_token_id)
    self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text

  def __setstate__(self, state: dict[str, Any]) -> None:
    vars(self).update(state)
    self._tokenizer.encode_special_tokens = True  # its pickle leaves this out

  def __call__(
    self, text: str
  ) -> tuple[Int[np.ndarray, " length"], Bool[np.ndarray, " length"]]:
    """Returns [CLS], as much text as fits and [SEP]; and which do not pad."""
    tokens = self._tokenizer.encode(text)
    return np.array(tokens.ids, np.int32), np.array(tokens.attention_mask, bool)
