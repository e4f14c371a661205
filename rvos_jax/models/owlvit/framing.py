"""Fits a frame into the detector's square, and brings boxes back out.

OWL-ViT stretches the frame. OWLv2 pads it with black, below and to the right.
"""

import cv2
import numpy as np
from jaxtyping import Float, UInt8
from PIL import Image

from rvos_jax.models.owlvit.config import OwlVitConfig


def to_square(
  frame: UInt8[np.ndarray, "h w 3"], config: OwlVitConfig
) -> UInt8[np.ndarray, "size size 3"]:
  """Returns the picture that `OwlVit.detect` reads."""
  size = config.vision_config.image_size
  if not config.pads_frames:
    cubic = Image.Resampling.BICUBIC
    return np.asarray(Image.fromarray(frame).resize((size, size), cubic))
  height, width, _ = frame.shape
  side = max(height, width)
  square = np.pad(frame, ((0, side - height), (0, side - width), (0, 0)))
  return _resize(square, size)


def boxes_in_frame(
  boxes: Float[np.ndarray, "*n 4"],
  config: OwlVitConfig,
  *,
  height: int,
  width: int,
) -> Float[np.ndarray, "*n 4"]:
  """Turns fractions of the square into fractions of the frame, clipped to it.

  A box that lies wholly on the padding comes back with no area.
  """
  if config.pads_frames:
    sides = np.array([width, height, width, height], np.float32)
    boxes = boxes * (sides.max() / sides)
  return boxes.clip(0, 1)


def _resize(
  square: UInt8[np.ndarray, "side side 3"], size: int
) -> UInt8[np.ndarray, "size size 3"]:
  """scikit-image's resize: Gaussian blur, then bilinear, edges mirrored."""
  step = len(square) / size
  if step > 1:
    sigma = (step - 1) / 2
    taps = 2 * round(4 * sigma) + 1
    square = cv2.GaussianBlur(square, (taps, taps), sigma)
  start = (step - 1) / 2  # where the first new pixel's centre lies
  return cv2.warpAffine(
    square,
    np.array([[step, 0, start], [0, step, start]]),
    (size, size),
    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    borderMode=cv2.BORDER_REFLECT_101,
  )
