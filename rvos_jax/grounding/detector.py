"""Box proposals for sentences, from OWL-ViT."""

import functools
import os

import jax
import numpy as np
from flax import struct
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int, UInt8
from PIL import Image

from rvos_jax.grounding.sentence import read_sentence
from rvos_jax.grounding.tokenizer import TOKENIZER_FILES, Tokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.owlvit import Detections, OwlVit, load_owlvit
from rvos_jax.runtime import Frozen


class Proposals(struct.PyTreeNode):
  """Boxes that may match one sentence. A slot that only pads scores 0."""

  boxes: Float[np.ndarray, "*frames proposals 4"]  # fractions of the frame
  scores: Float[np.ndarray, "*frames proposals"]  # probabilities
  objectness: Float[np.ndarray, "*frames proposals"]  # of being any object


class Detector:
  """Reads each sentence once and each frame once, then pairs them cheaply."""

  def __init__(self, name: str | os.PathLike[str], *, dtype: DTypeLike):
    files = self._files = find_model(name, extra_files=TOKENIZER_FILES)
    model = load_owlvit(files, dtype=dtype)
    length = model.config.text_config.max_position_embeddings
    self._model = Frozen.of(model)
    self._size = model.config.vision_config.image_size
    self._tokenizer = Tokenizer(files, length=length)

  @property
  def settings(self) -> dict[str, str]:
    return {"name": self._files.name, "revision": self._files.revision}

  def query(self, sentence: str) -> Float[np.ndarray, " e"]:
    """One vector for a sentence, its subject and its head noun.

    Logits are affine in the query, so the mean vector gives the mean logit:
    nearly the geometric mean of the three probabilities.
    """
    reading = read_sentence(sentence)
    texts = reading.whole, reading.subject, reading.head
    return np.mean([self._embed(text) for text in texts], axis=0)

  def resize(self, frame: UInt8[np.ndarray, "h w 3"]) -> np.ndarray:
    """The host's share of `detect`, apart so that a thread can do it."""
    size, cubic = (self._size, self._size), Image.Resampling.BICUBIC
    return np.asarray(Image.fromarray(frame).resize(size, cubic))

  def detect(self, resized: UInt8[np.ndarray, "size size 3"]) -> Detections:
    return _detect(self._model, resized)

  def _embed(self, text: str) -> Float[np.ndarray, " e"]:
    # Row by row, so that no length of text compiles anything new.
    parts = [_embed_row(self._model, row) for row in self._tokenizer(text)]
    return np.mean(parts, axis=0)


def propose(
  detections: Detections, query: Float[np.ndarray, " e"], *, count: int
) -> Proposals:
  """The `count` best boxes, best first. OWL-ViT has no objectness: it is 1."""
  boxes, scores = jax.device_get(_best(detections, query, count))
  return Proposals(boxes, scores, np.ones_like(scores))


@functools.partial(jax.jit, static_argnames="count")
def _best(
  detections: Detections, query: Float[Array, " e"], count: int
) -> tuple[Float[Array, "count 4"], Float[Array, " count"]]:
  scores = jax.nn.sigmoid(detections.logits(query[None])[:, 0])
  scores, best = jax.lax.top_k(scores, min(count, len(scores)))
  return detections.boxes[best].clip(0, 1), scores


@jax.jit
def _detect(model: Frozen[OwlVit], image: UInt8[Array, "h w 3"]) -> Detections:
  return model.thaw().detect(image)


@jax.jit
def _embed_row(model: Frozen[OwlVit], row: Int[Array, " l"]) -> Array:
  return model.thaw().embed_text(row[None])[0]
