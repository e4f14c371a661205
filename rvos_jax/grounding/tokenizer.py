"""Tokens for the detector and for SigLIP."""

import json
import string

import numpy as np
import tokenizers
from jaxtyping import Int

from rvos_jax.errors import WeightsError
from rvos_jax.hub import ModelFiles
from rvos_jax.hub_tokenizer import load_tokenizer, reading_tokenizer

TOKENIZER_FILES = (
  "tokenizer.json",
  "vocab.json",
  "merges.txt",
  "tokenizer_config.json",
)
SIGLIP_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")


class Tokenizer:
  """CLIP's tokens, with long text cut into parts that the detector can read."""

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


class SiglipTokenizer:
  """Lower-case tokens of SigLIP or SigLIP 2, padded as each was trained.

  transformers would need sentencepiece for the first, so this reads
  tokenizer.json itself.
  """

  def __init__(self, files: ModelFiles, *, length: int):
    tokens, settings = (files.folder / name for name in SIGLIP_TOKENIZER_FILES)
    for path in (tokens, settings):
      if not path.is_file():
        raise WeightsError(f"the model {files.name} has no {path.name}")
    with reading_tokenizer(files):
      config = json.loads(settings.read_bytes())
      self._tokenizer = tokenizers.Tokenizer.from_file(str(tokens))
      pad_id = self._tokenizer.token_to_id(config["pad_token"])
      self._tokenizer.enable_padding(length=length, pad_id=pad_id)
    self._tokenizer.enable_truncation(length)
    self._tokenizer.encode_special_tokens = True  # a typed "<eos>" is text
    # The first SigLIP drops all punctuation, but its file misses "<", ">", "/".
    is_first = config.get("tokenizer_class") == "SiglipTokenizer"
    dropped = string.punctuation if is_first else ""
    self._deletions = str.maketrans("", "", dropped)

  def __call__(self, text: str) -> Int[np.ndarray, " length"]:
    """Returns as much of `text` as fits, the end token, and padding."""
    text = text.lower().translate(self._deletions)
    return np.array(self._tokenizer.encode(text).ids, np.int32)
