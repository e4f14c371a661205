"""Stills of one bright triangle on a dark ground, both of noisy colours."""

import cv2
import numpy as np


def still(seed, width=96, height=64):
  rng = np.random.default_rng(seed)
  corners = np.array([[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]])
  corners = np.delete(corners, seed % 4, 0) + rng.uniform(-0.1, 0.1, (3, 2))
  mask = np.zeros((height, width), np.uint8)
  cv2.fillConvexPoly(mask, (corners * (width, height)).astype(np.int32), 1)
  noise = rng.integers(0, 80, (height, width, 3), np.uint8)
  return noise + mask[..., None] * np.uint8(170), mask > 0
