"""Shows a detector enlarged parts of a picture too, for small objects."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from rvos_jax.boxes import sides
from rvos_jax.grounding.interfaces import Detector, Picture, Regions

_TILE = 0.6  # of each side, so that a small object is whole in some tile
_SMALL = 0.12  # of each side; the whole picture shows larger objects better
_EDGE = 0.01


@dataclasses.dataclass(frozen=True, eq=False)
class _JoinedRegions:
  parts: Sequence[Regions]
  boxes: Float[np.ndarray, "n 4"]
  objectness: Float[np.ndarray, " n"]
  features: Float[np.ndarray, "n e"]

  def logits(self, text: str) -> Float[np.ndarray, " n"]:
    return np.concatenate([part.logits(text) for part in self.parts])


@dataclasses.dataclass(frozen=True)
class Zoomed:
  """A `Detector` that takes five passes: the picture, and its four corners."""

  detector: Detector

  @property
  def settings(self) -> dict[str, Any]:
    return self.detector.settings

  def detect(self, picture: Picture) -> Regions:
    parts = [self.detector.detect(picture)]
    boxes = [parts[0].boxes]
    size = np.array(picture.shape[1::-1])
    width, height = extent = np.ceil(size * _TILE).astype(int)
    for corner in itertools.product((0, 1), repeat=2):
      x, y = start = np.multiply(corner, size - extent)
      part = self.detector.detect(picture[y : y + height, x : x + width])
      corners = part.boxes.reshape(-1, 2, 2)
      moved = ((corners * extent + start) / size).reshape(-1, 4)
      # The tile's two edges inside the picture may have cut the object.
      is_whole = np.where(
        corner, corners[:, 0] > _EDGE, corners[:, 1] < 1 - _EDGE
      )
      is_kept = (is_whole & (sides(moved) < _SMALL)).all(axis=1, keepdims=True)
      parts.append(part)
      boxes.append(moved * is_kept)  # a box without area is never proposed
    return _JoinedRegions(
      parts,
      np.concatenate(boxes, dtype=np.float32),
      np.concatenate([part.objectness for part in parts]),
      np.concatenate([part.features for part in parts]),
    )
