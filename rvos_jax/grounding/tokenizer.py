"""CLIP's tokens, with long text cut into parts that the detector can read."""

import logging

import numpy as np
from jaxtyping import Int

from rvos_jax.errors import WeightsError
from rvos_jax.hub import ModelFiles

TOKENIZER_FILES = (
  "tokenizer.json",
  "vocab.json",
  "merges.txt",
  "tokenizer_config.json",
)


class Tokenizer:
  def __init__(self, files: ModelFiles, *, length: int):
    # On import, transformers warns that PyTorch is missing. We need none.
    logging.getLogger("transformers").addFilter(_is_not_about_pytorch)
    from transformers import CLIPTokenizer  # a second or two, so not before

    try:
      self._tokenizer = CLIPTokenizer.from_pretrained(files.folder)
    except Exception as error:  # tokenizers raises nothing narrower
      raise WeightsError(
        f"the tokenizer of {files.name} is damaged: {error}"
      ) from error
    # Without its files, transformers quietly builds an empty vocabulary.
    if self._tokenizer.vocab_size < 256:
      raise WeightsError(f"the model {files.name} has no tokenizer files")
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


def _is_not_about_pytorch(record: logging.LogRecord) -> bool:
  return "PyTorch was not found" not in record.getMessage()
