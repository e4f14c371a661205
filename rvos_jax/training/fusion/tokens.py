"""Turns a sentence into ids, alike in training and in inference."""

import dataclasses
import re
import zlib
from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Int

from rvos_jax import hub
from rvos_jax.errors import WeightsError
from rvos_jax.models.bert import BertConfig
from rvos_jax.models.fusion import TextConfig
from rvos_jax.wordpiece import WORDPIECE_FILES, WordPiece

# The ids, and which of them do not pad.
Tokens = tuple[Int[np.ndarray, " length"], Bool[np.ndarray, " length"]]
Tokenizer = Callable[[str], Tokens]


@dataclasses.dataclass(frozen=True)
class HashedWords:
  """Needs no vocabulary. Id 0 opens every sentence, and pads it."""

  vocabulary: int
  length: int

  def __call__(self, text: str) -> Tokens:
    words = re.findall(r"\w+", text.casefold())[: self.length - 1]
    ids = np.zeros(self.length, np.int32)
    ids[1 : len(words) + 1] = [
      1 + zlib.crc32(word.encode()) % (self.vocabulary - 1) for word in words
    ]
    return ids, np.arange(self.length) <= len(words)


def open_tokenizer(text: TextConfig) -> Tokenizer:
  if not text.model:
    return HashedWords(text.bert.vocab_size, text.length)
  return WordPiece(find_text_model(text), length=text.length)


def find_text_model(text: TextConfig) -> hub.ModelFiles:
  """Returns the files of `text.model`, which must have the config's sizes."""
  files = hub.find_model(text.model, extra_files=WORDPIECE_FILES)
  sizes = dataclasses.asdict(BertConfig.from_json(files.config("bert")))
  for key in sizes if text.encoder == "bert" else ["vocab_size"]:
    if sizes[key] != (expected := getattr(text.bert, key)):
      raise WeightsError(
        f"{text.model} has a {key} of {sizes[key]}, but network.text.bert.{key}"
        f" is {expected}"
      )
  return files
