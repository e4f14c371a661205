"""Turns the tracker's coarse logits into a mask in the frame's pixels."""

import cv2
import numpy as np

from rvos_jax.masks import Mask
from rvos_jax.tracking.step import Sighting


def draw_mask(sighting: Sighting, height: int, width: int) -> Mask:
  """Upsamples bilinearly, and only where the object is."""
  logits, window = np.asarray(sighting.logits), np.asarray(sighting.window)
  box = Mask.trimmed(logits > 0).box
  if box is None:
    return Mask.empty()
  origin, end = window.reshape(2, 2).astype(float) * (width, height)
  cell = (end - origin) / logits.shape[::-1]
  cells = np.reshape(box, (2, 2)) + np.array([[-1], [1]])
  corner, far_corner = (origin + cells * cell).clip(origin, end).round()
  if (far_corner <= corner).any():
    return Mask.empty()
  # From the centres of the region's pixels to the centres of the cells.
  offset = (corner + 0.5 - origin) / cell - 0.5
  region = cv2.warpAffine(
    logits,
    np.column_stack([np.diag(1 / cell), offset]),
    (far_corner - corner).astype(int).tolist(),
    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    borderMode=cv2.BORDER_REPLICATE,
  )
  return Mask.trimmed(region > 0, *corner.astype(int).tolist())
