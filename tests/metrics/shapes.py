"""Random masks for the property tests."""

import cv2
import numpy as np


def random_mask(rng, height, width):
  """Blobs, noise or a rectangle; often at the frame's edge, empty or full."""
  kind = rng.integers(8)
  if kind == 0:
    return np.full((height, width), rng.random() < 0.5)
  if kind == 1:
    return rng.random((height, width)) < rng.random() ** 4
  if kind < 5:
    field = cv2.resize(rng.random((4, 5)), (width, height))
    return field > rng.uniform(0.4, 0.8)
  mask = np.zeros((height, width), bool)
  top, bottom = np.sort(rng.integers(height + 1, size=2))
  left, right = np.sort(rng.integers(width + 1, size=2))
  mask[top:bottom, left:right] = True
  return mask


def random_pair(seed, largest=40):
  rng = np.random.default_rng(seed)
  height, width = rng.integers(1, largest, size=2).tolist()
  return random_mask(rng, height, width), random_mask(rng, height, width)
