"""Contour accuracy F, as Perazzi et al. (2016) define it for DAVIS."""

import functools
import math
from collections.abc import Sequence

import cv2
import numpy as np
from jaxtyping import Bool, Int

from rvos_jax.masks import Box, Mask, stack_masks

_TOLERANCE = 0.008  # of the frame's diagonal


def boundary_f(first: Mask, second: Mask, height: int, width: int) -> float:
  """Returns the F-measure between two outlines in a frame of the given size.

  A pixel of one outline counts as found if the other passes within 0.8% of the
  diagonal. F is 1 if neither mask has an outline, and 0 if only one has.
  """
  radius = math.ceil(_TOLERANCE * math.hypot(height, width))
  # Most pairs that a best match tries are nowhere near each other.
  if first.box and second.box and _gap(first.box, second.box) > radius:
    return 0.0
  outlines = [_outline(mask, height, width) for mask in (first, second)]
  exist = [outline.pixels.any() for outline in outlines]
  if not all(exist):
    return float(not any(exist))
  canvases = _on_common_canvas(outlines, margin=radius)
  precision = _share_near(canvases[0], canvases[1], radius)
  recall = _share_near(canvases[1], canvases[0], radius)
  return 2 * precision * recall / (precision + recall or 1)


def _gap(first: Box, second: Box) -> int:
  """The widest strip of rows or columns that lies between two boxes."""
  return max(
    max(first[axis], second[axis]) - min(first[axis + 2], second[axis + 2])
    for axis in range(2)
  )


def _outline(mask: Mask, height: int, width: int) -> Mask:
  """Marks pixels unlike their right, lower or lower-right neighbour."""
  rows, columns = mask.region
  padded = np.zeros(np.add(mask.pixels.shape, 2), bool)
  padded[1:-1, 1:-1] = mask.pixels
  # The frame's own edge is no outline.
  if rows.stop == height:
    padded[-1] = padded[-2]
  if columns.stop == width:
    padded[:, -1] = padded[:, -2]
  centre = padded[:-1, :-1]
  differs = centre ^ padded[:-1, 1:]
  differs |= centre ^ padded[1:, :-1]
  differs |= centre ^ padded[1:, 1:]
  differs[0] &= mask.top > 0
  differs[:, 0] &= mask.left > 0
  return Mask(differs, mask.left - 1, mask.top - 1)


def _on_common_canvas(
  masks: Sequence[Mask], margin: int
) -> Bool[np.ndarray, "masks h w"]:
  """Places `masks` in the rectangle that holds them all, with a margin."""
  left = min(mask.left for mask in masks) - margin
  top = min(mask.top for mask in masks) - margin
  moved = [
    Mask(mask.pixels, mask.left - left, mask.top - top) for mask in masks
  ]
  height = max(mask.region[0].stop for mask in moved) + margin
  width = max(mask.region[1].stop for mask in moved) + margin
  return stack_masks(moved, height, width)


def _share_near(
  pixels: Bool[np.ndarray, "h w"], outline: Bool[np.ndarray, "h w"], radius: int
) -> float:
  """Returns the share of `pixels` that lie within `radius` of `outline`.

  Dilating would cost a disc's area at every pixel. A summed-area table answers
  for a rectangle in four look-ups, and only `pixels` need an answer.
  """
  table = cv2.integral(outline.view(np.uint8)).ravel()
  stride = outline.shape[1] + 1
  points = np.flatnonzero(pixels)
  missed = points + points // outline.shape[1]
  for rectangles in _disc_rectangles(radius):
    rows, columns = rectangles.T[..., None]
    above, below = missed - rows * stride, missed + (rows + 1) * stride
    in_band_below = table[below + (columns + 1)] - table[below - columns]
    in_band_above = table[above + (columns + 1)] - table[above - columns]
    missed = missed[(in_band_below == in_band_above).all(axis=0)]
  return 1 - missed.size / points.size


@functools.cache
def _disc_rectangles(radius: int) -> list[Int[np.ndarray, "rectangles 2"]]:
  """Returns half-heights and half-widths of rectangles whose union is a disc.

  The largest is set apart to be tried first, as it settles most points.
  """
  tallest = {math.isqrt(radius**2 - y**2): y for y in range(radius + 1)}
  sizes = sorted(((y, x) for x, y in tallest.items()), key=math.prod)
  return [np.array(sizes[-1:]), np.array(sizes[:-1])]
