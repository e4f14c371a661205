"""Zhao et al.'s use of flow: a colour picture, read like a photograph."""

import numpy as np

from rvos_jax.flow.estimator import LEAST_PEAK, Flow
from rvos_jax.video import Frame

# Middlebury's wheel of 55 hues: where it passes through red, yellow, green,
# cyan, blue, magenta and red again.
_STOPS = (0, 15, 21, 25, 36, 49, 55)
_CHANNELS = (
  (1, 1, 0, 0, 0, 1, 1),
  (0, 1, 1, 1, 0, 0, 0),
  (0, 0, 0, 1, 1, 1, 0),
)
_HUES = np.arange(_STOPS[-1])
_WHEEL = np.stack(
  [np.interp(_HUES, _STOPS, channel) for channel in _CHANNELS], axis=-1
).astype(np.float32)


def flow_picture(flow: Flow) -> Frame:
  """Shows direction as hue, and speed as saturation: rest is white.

  The fastest pixel gets the full colour, unless it moves less than a pixel, so
  that the noise on a motionless frame stays pale.
  """
  x, y = flow[..., 0], flow[..., 1]
  speed = np.sqrt(x * x + y * y)
  saturation = speed / max(speed.max(), LEAST_PEAK)
  # Adding zero clears the sign of -0.0, which would pick the far end of the
  # wheel for motion straight to the right.
  hue = np.arctan2(y + 0.0, x) / (2 * np.pi) % 1 * _HUES[-1]
  below = hue.astype(np.intp).clip(max=_HUES[-2])
  low, high = _WHEEL.take(below, axis=0), _WHEEL.take(below + 1, axis=0)
  colour = low + (high - low) * (hue - below).astype(np.float32)[..., None]
  return np.rint(255 - 255 * saturation[..., None] * (1 - colour)).astype(
    np.uint8
  )
