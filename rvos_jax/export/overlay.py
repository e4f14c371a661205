"""Draws masks and their sentences on a frame."""

from collections.abc import Sequence

import cv2
import numpy as np
from jaxtyping import UInt8

from rvos_jax.export.captions import Ink, set_caption
from rvos_jax.export.palette import PALETTE
from rvos_jax.masks import Box, Mask
from rvos_jax.results import FrameResult
from rvos_jax.video import Frame

Colour = UInt8[np.ndarray, " 3"]

_LUMA = np.array([0.299, 0.587, 0.114])


def draw_overlay(frame: FrameResult) -> Frame:
  """Returns a copy of the frame with its objects tinted and captioned."""
  canvas = frame.image.copy()
  height, width, _ = canvas.shape
  thickness = max(round((height * width) ** 0.5 / 360), 1)
  masks = frame.object_masks
  areas = [np.count_nonzero(mask.pixels) for mask in masks]
  # Large objects first, so that a backpack shows on its wearer.
  for index in np.argsort(areas, kind="stable")[::-1]:
    if areas[index]:
      paint_mask(canvas, masks[index], PALETTE[index + 1], thickness)

  taken: list[Box] = []
  objects = zip(frame.targets, frame.track_masks, strict=True)
  for number, (target, track_masks) in enumerate(objects, 1):
    ink = set_caption(target.sentence, number, height, width)
    for mask in track_masks:
      if mask.box and ink is not None:
        place = _place(ink, mask.box, taken, height, width)
        _paint_caption(canvas, ink, place, PALETTE[number])
        taken.append(place)
  return canvas


def paint_mask(
  canvas: Frame, mask: Mask, colour: Colour, thickness: int
) -> None:
  region = canvas[mask.region]
  inside = mask.pixels.astype(np.uint8)
  core = cv2.erode(
    inside,
    np.ones((2 * thickness + 1,) * 2, np.uint8),
    borderType=cv2.BORDER_CONSTANT,
    borderValue=(0,),
  )
  # NumPy is several times slower at broadcasting over three channels.
  solid = cv2.repeat(np.tile(colour, (1, inside.shape[1], 1)), len(inside), 1)
  cv2.copyTo(cv2.addWeighted(region, 0.5, solid, 0.5, 0), core, solid)
  cv2.copyTo(solid, inside, region)


def _paint_caption(canvas: Frame, ink: Ink, place: Box, colour: Colour) -> None:
  text_level = 0 if colour @ _LUMA > 140 else 255
  shades = np.linspace(colour, text_level, 256).round().astype(np.uint8)
  x0, y0, x1, y1 = place
  canvas[y0:y1, x0:x1] = shades[ink]


def _place(
  ink: Ink, owner: Box, taken: Sequence[Box], height: int, width: int
) -> Box:
  """Puts a caption over its owner, under it, or next to those in the way."""
  rows, columns = ink.shape
  left = (owner[0] + owner[2] - columns) // 2
  top = owner[1] - rows
  if top < 0 and owner[3] + rows <= height:
    top = owner[3]
  options = [(left, top)]
  for x0, y0, x1, y1 in taken:
    options += [(left, y0 - rows), (left, y1), (x0 - columns, y0), (x1, y0)]
  starts = np.clip(options, 0, (width - columns, height - rows))
  ends = starts + np.array([columns, rows])

  others = np.reshape(taken, (-1, 1, 4))
  sides = np.minimum(ends, others[..., 2:]) - np.maximum(
    starts, others[..., :2]
  )
  hidden = sides.clip(min=0).prod(axis=-1).sum(axis=0)
  distance = np.linalg.norm(starts - starts[0], axis=-1)
  x, y = starts[np.lexsort([distance, hidden])[0]].tolist()
  return x, y, x + columns, y + rows
