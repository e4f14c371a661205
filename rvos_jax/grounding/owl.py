"""OWL-ViT and OWLv2 as a `Detector`."""

import dataclasses
import functools
import os
from collections.abc import Callable

import jax
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int, UInt8

from rvos_jax.grounding.interfaces import Picture
from rvos_jax.grounding.tokenizer import TOKENIZER_FILES, Tokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.owlvit import Detections, OwlVit, framing, load_owlvit
from rvos_jax.runtime import Frozen


@dataclasses.dataclass(frozen=True, eq=False)
class OwlRegions:
  boxes: Float[np.ndarray, "n 4"]
  objectness: Float[np.ndarray, " n"]
  features: Float[np.ndarray, "n e"]
  shift: Float[np.ndarray, " n"]
  scale: Float[np.ndarray, " n"]
  embed: Callable[[str], Float[np.ndarray, " e"]]

  def logits(self, text: str) -> Float[np.ndarray, " n"]:
    # On the host: it is too little work to be worth a trip to the device.
    return (self.features @ self.embed(text) + self.shift) * self.scale


class OwlDetector:
  """Reads each text once and each picture once, then pairs them cheaply."""

  def __init__(self, name: str | os.PathLike[str], *, dtype: DTypeLike):
    files = self._files = find_model(name, extra_files=TOKENIZER_FILES)
    model = load_owlvit(files, dtype=dtype)
    length = model.config.text_config.max_position_embeddings
    self._config = model.config
    self._model = Frozen.of(model)
    self._tokenizer = Tokenizer(files, length=length)
    self.embed = functools.lru_cache(maxsize=8192)(self._embed)

  @property
  def settings(self) -> dict[str, str]:
    return {"name": self._files.name, "revision": self._files.revision}

  def detect(self, picture: Picture) -> OwlRegions:
    square = framing.to_square(picture, self._config)
    found = jax.device_get(_detect(self._model, square))
    height, width, _ = picture.shape
    return OwlRegions(
      framing.boxes_in_frame(
        found.boxes, self._config, height=height, width=width
      ),
      found.objectness,
      found.embeddings,
      found.shift[:, 0],
      found.scale[:, 0],
      self.embed,
    )

  def _embed(self, text: str) -> Float[np.ndarray, " e"]:
    # Row by row, so that no length of text compiles anything new.
    parts = [_embed_row(self._model, row) for row in self._tokenizer(text)]
    return np.mean(parts, axis=0)


@jax.jit
def _detect(model: Frozen[OwlVit], image: UInt8[Array, "h w 3"]) -> Detections:
  return model.thaw().detect(image)


@jax.jit
def _embed_row(model: Frozen[OwlVit], row: Int[Array, " l"]) -> Array:
  return model.thaw().embed_text(row[None])[0]
