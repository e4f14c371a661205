"""Real objects pasted into clips, so that their true masks are known."""

import cv2
import numpy as np


def paste(frames, image, mask, height, places):
  """Pastes an object at each frame's place but None, and returns its masks."""
  scale = height / len(mask.pixels)
  cut_out = np.dstack([image[mask.region], mask.pixels * np.uint8(255)])
  cut_out = cv2.resize(
    cut_out, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
  )
  inside = cut_out[..., 3] > 127
  truth = np.zeros(frames.shape[:3], bool)
  for frame, true, place in zip(frames, truth, places, strict=True):
    if place:
      x, y = place
      true[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
      frame[true] = cut_out[inside][:, :3]
  return truth


def overlap(a, b):
  return ((a & b).sum(axis=(-2, -1)) + 1) / ((a | b).sum(axis=(-2, -1)) + 1)
