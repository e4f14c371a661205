"""Region similarity J: how much two masks, or two boxes, overlap."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from rvos_jax.masks import Mask


class Overlap(NamedTuple):
  """Areas in pixels. They add up over samples, which their ratio does not."""

  intersection: int
  union: int

  @property
  def iou(self) -> float:
    """J. It is 1 when both masks are empty."""
    return self.intersection / self.union if self.union else 1.0


def mask_overlap(first: Mask, second: Mask) -> Overlap:
  both = first.pixels[_within(first, second)]
  both = both & second.pixels[_within(second, first)]
  shared = _area(both)
  return Overlap(shared, _area(first.pixels) + _area(second.pixels) - shared)


def box_overlap(first: Mask, second: Mask) -> Overlap:
  """The overlap of the masks' bounding boxes."""
  shared = first.pixels[_within(first, second)].size
  return Overlap(shared, first.pixels.size + second.pixels.size - shared)


def without(mask: Mask, void: Mask) -> Mask:
  """Removes the pixels that a protocol ignores."""
  if not void.box:
    return mask
  pixels = mask.pixels.copy()
  pixels[_within(mask, void)] &= ~void.pixels[_within(void, mask)]
  return Mask.trimmed(pixels, mask.left, mask.top)


def _within(mask: Mask, other: Mask) -> tuple[slice, slice]:
  """Indexes the pixels of `mask` that lie in the rectangle of `other`."""
  rows, columns = other.region
  return np.s_[
    max(rows.start - mask.top, 0) : max(rows.stop - mask.top, 0),
    max(columns.start - mask.left, 0) : max(columns.stop - mask.left, 0),
  ]


def _area(pixels: Bool[np.ndarray, "h w"]) -> int:
  return int(np.count_nonzero(pixels))
