"""Turns a frame and a box of any size into the network's inputs, and back."""

import dataclasses
from typing import NamedTuple

import cv2
import numpy as np
import numpy.typing as npt
from jaxtyping import Float, Real, UInt8

from rvos_jax.models.refiner.config import Framing

Box = Real[np.ndarray, "4"]  # x0, y0, x1, y1
Pair = Real[np.ndarray, "2"]  # x, y

_MEAN_COLOUR = (124, 116, 104)  # ImageNet's, which the network sees as zero
_LEAST_WINDOW = 16  # pixels of the frame around even the smallest box


@dataclasses.dataclass(frozen=True)
class View:
  """A rectangle of a frame, resized into a rectangle of a canvas."""

  frame_region: tuple[slice, slice]
  canvas_region: tuple[slice, slice]
  canvas_shape: tuple[int, int]

  def cut(
    self, picture: UInt8[np.ndarray, "h w *c"], fill: npt.ArrayLike = 0
  ) -> UInt8[np.ndarray, "y x *c"]:
    """Returns the canvas, with `fill` wherever it reaches past the frame."""
    canvas = np.full(self.canvas_shape + picture.shape[2:], fill, np.uint8)
    region = canvas[self.canvas_region]
    region[...] = _resize(picture[self.frame_region], size_of(region))
    return canvas

  def restore(
    self, values: Float[np.ndarray, "y x"]
  ) -> Float[np.ndarray, "r c"]:
    """The inverse of `cut`: returns the values of `frame_region`."""
    rows, columns = self.frame_region
    size = np.array([columns.stop - columns.start, rows.stop - rows.start])
    return _resize(values[self.canvas_region], size)

  def inputs(
    self,
    image: UInt8[np.ndarray, "h w 3"],
    magnitude: UInt8[np.ndarray, "h w"],
    box: Box,
  ) -> UInt8[np.ndarray, "y x 5"]:
    inside = np.zeros(magnitude.shape, np.uint8)
    inside[_region(_pixels(box, size_of(image)))] = 255
    return np.dstack(
      [self.cut(image, _MEAN_COLOUR), self.cut(magnitude), self.cut(inside)]
    )


class Window(NamedTuple):
  """The part of a frame that is shown for a box, at zoom 1."""

  frame: Pair
  corner: Pair
  extent: Pair
  scale: Pair
  canvas: Pair

  @classmethod
  def around(cls, box: Box, frame: Pair, framing: Framing) -> "Window":
    canvas = np.array(framing.canvas)
    if framing.context is None:
      # One canvas for landscape and one for portrait serve every frame size.
      canvas = canvas if frame[0] >= frame[1] else canvas[::-1]
      scale = np.full(2, min(1, *(canvas / frame)))
      return cls(frame, np.zeros(2), frame, scale, canvas)
    start, end = _pixels(box, frame).reshape(2, 2)
    extent = (end - start) * (1 + 2 * framing.context)
    extent = np.maximum(extent, _LEAST_WINDOW)
    corner = (start + end - extent) / 2
    return cls(frame, corner, extent, canvas / extent, canvas)

  def whole(self, zoom: float) -> View:
    """All of it, on a canvas that grows with `zoom`.

    Every zoom has the same `frame_region`.
    """
    canvas = np.ceil(self.canvas * zoom)
    scale = self.scale * canvas / self.canvas
    return self._view(self.corner, self.extent, scale, canvas)

  def crop(self, zoom: float, side: int, place: Pair) -> View:
    """A square within `whole`, or around it; `place` runs from 0 to 1."""
    scale = self.scale * zoom
    extent = side / scale
    corner = self.corner + place * (self.extent - extent)
    return self._view(corner, extent, scale, np.full(2, side))

  def _view(
    self, corner: Pair, extent: Pair, scale: Pair, canvas: Pair
  ) -> View:
    shown = _pixels(np.concatenate([corner, corner + extent]), self.frame)
    placed = _pixels(((shown.reshape(2, 2) - corner) * scale).ravel(), canvas)
    width, height = map(int, canvas)
    return View(_region(shown), _region(placed), (height, width))


def size_of(picture: np.ndarray) -> Pair:
  return np.array(picture.shape[1::-1])


def _pixels(box: Box, size: Pair) -> Box:
  """Rounds a box to at least one whole pixel of a picture."""
  start = np.clip(np.round(box[:2]), 0, size - 1)
  return np.concatenate([start, np.clip(np.round(box[2:]), start + 1, size)])


def _region(box: Box) -> tuple[slice, slice]:
  left, top, right, bottom = map(int, box)
  return np.s_[top:bottom, left:right]


def _resize(picture: np.ndarray, size: Pair) -> np.ndarray:
  # In two steps, because OpenCV averages areas only when neither axis grows.
  shrunk = np.minimum(size_of(picture), size).tolist()
  picture = cv2.resize(picture, shrunk, interpolation=cv2.INTER_AREA)
  return cv2.resize(picture, size.tolist())
