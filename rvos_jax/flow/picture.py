"""Zhao et al.'s use of flow: a colour picture, read like a photograph."""

import numpy as np

from rvos_jax.flow.estimator import LEAST_PEAK, Flow
from rvos_jax.video import Frame

# Middlebury's wheel has 55 hues, and ends where it began.
_YELLOW, _GREEN, _CYAN, _BLUE, _MAGENTA, _RED = 15, 21, 25, 36, 49, 55


def flow_picture(flow: Flow) -> Frame:
  """Shows direction as hue, and speed as saturation: rest is white.

  The fastest pixel gets the full colour, unless it moves less than a pixel, so
  that the noise on a motionless frame stays pale.
  """
  x, y = flow[..., 0], flow[..., 1]
  speed = np.sqrt(x * x + y * y)
  saturation = speed / max(speed.max(), LEAST_PEAK)
  turns = np.arctan2(y, x) / (2 * np.pi)
  hue = (turns + (turns < 0)) * (_RED - 1)

  def ramp(start: int, end: int) -> np.ndarray:
    return (hue - start) / (end - start)

  # Each channel rises once around the wheel, and falls once.
  red = np.maximum(ramp(_GREEN, _YELLOW), ramp(_BLUE, _MAGENTA))
  green = np.minimum(ramp(0, _YELLOW), ramp(_BLUE, _CYAN))
  blue = np.minimum(ramp(_GREEN, _CYAN), ramp(_RED, _MAGENTA))
  levels = [
    np.rint(255 - 255 * saturation * (1 - channel.clip(0, 1))).astype(np.uint8)
    for channel in (red, green, blue)
  ]
  return np.stack(levels, axis=-1)
