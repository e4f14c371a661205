"""CLIP's tokens, with long text cut into parts that the detector can read."""

import numpy as np
from jaxtyping import Int

from rvos_jax.hub import ModelFiles
from rvos_jax.hub_tokenizer import load_tokenizer

TOKENIZER_FILES = (
  "tokenizer.json",
  "vocab.json",
  "merges.txt",
  "tokenizer_config.json",
)


class Tokenizer:
  def __init__(self, files: ModelFiles, *, length: int):
    self._tokenizer = load_tokenizer(files, "CLIPTokenizer")
    self._length = length

  def __call__(self, text: str) -> Int[np.ndarray, "parts length"]:
    """Returns zero-padded rows that hold all of `text`, cut between words."""
    room = self._length - 2
    words = self._tokenizer(
      text.split(),
      add_special_tokens=False,
      split_special_tokens=True,
      verbose=False,
    )["input_ids"]
    parts: list[list[int]] = [[]]
    for word in words:
      for start in range(0, len(word), room):
        piece = word[start : start + room]
        if len(parts[-1]) + len(piece) > room:
          parts.append([])
        parts[-1] += piece
    rows = np.zeros((len(parts), self._length), np.int32)
    first, last = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
    for row, part in zip(rows, parts, strict=True):
      row[: len(part) + 2] = first, *part, last
    return rows
