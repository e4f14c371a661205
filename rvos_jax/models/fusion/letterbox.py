"""Puts a frame of any size on the network's square canvas, and back."""

import dataclasses

import cv2
import numpy as np
from jaxtyping import Bool, Float32, UInt8


@dataclasses.dataclass(frozen=True)
class Letterbox:
  """A frame whose longer side fills the canvas, centred between black bars."""

  height: int
  width: int
  size: int

  @property
  def region(self) -> tuple[slice, slice]:
    """The frame's rows and columns on the canvas."""
    longer = max(self.height, self.width)

    def centred(side: int) -> slice:
      length = max(round(side * self.size / longer), 1)
      start = (self.size - length) // 2
      return slice(start, start + length)

    return centred(self.height), centred(self.width)

  def picture(
    self, picture: UInt8[np.ndarray, "height width *c"]
  ) -> UInt8[np.ndarray, "size size *c"]:
    canvas = np.zeros((self.size, self.size, *picture.shape[2:]), np.uint8)
    place = canvas[self.region]
    # OpenCV's bicubic filter does not widen to shrink, and so aliases.
    shrinks = max(self.height, self.width) > self.size
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    place[...] = cv2.resize(picture, place.shape[1::-1], interpolation=method)
    return canvas

  def mask(
    self, mask: Bool[np.ndarray, "height width"]
  ) -> Bool[np.ndarray, "size size"]:
    return self.picture(mask * np.uint8(255)) > 127

  def restore(
    self, logits: Float32[np.ndarray, "size size"]
  ) -> Float32[np.ndarray, "height width"]:
    """Cuts off the bars, and returns to the frame's size."""
    return cv2.resize(logits[self.region], (self.width, self.height))
