"""Shows HDR video (ITU-R BT.2100) on an ordinary screen.

FFmpeg's own conversion clips everything above paper white, a whole sky
included. Here highlights roll off instead.
"""

import functools

import numpy as np
from av.video.reformatter import ColorTrc
from jaxtyping import Float
from PIL import Image, ImageFilter

from rvos_jax.video.base import Frame

Colours = Float[np.ndarray, "*shape 3"]

_WHITE_NITS = 203  # paper white, by ITU-R BT.2408
_HLG_PEAK_NITS = 1000
_KNEE = 0.5  # the share of white up to which light is left as it is
_TABLE_SIZE = 52  # a node at every fifth 8-bit level
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
  [
    [1.6605, -0.5876, -0.0728],
    [-0.1246, 1.1329, -0.0083],
    [-0.0182, -0.1006, 1.1187],
  ]
)


def _pq_nits(signal: Colours) -> Colours:
  power = signal ** (1 / 78.84375)
  ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
  return 10_000 * ratio ** (1 / 0.1593017578125)


def _hlg_nits(signal: Colours) -> Colours:
  upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
  scene = np.where(signal <= 0.5, signal**2 / 3, upper)
  return _HLG_PEAK_NITS * scene * (scene @ _BT2020_LUMA)[..., None] ** 0.2


TRANSFERS = {ColorTrc.SMPTE2084: _pq_nits, ColorTrc.ARIB_STD_B67: _hlg_nits}


def tone_map(signal: Frame, transfer: int) -> Frame:
  """Converts BT.2020 RGB, coded with one of `TRANSFERS`, to BT.709."""
  return np.asarray(Image.fromarray(signal).filter(_table(transfer)))


@functools.cache
def _table(transfer: int) -> ImageFilter.Color3DLUT:
  # Pillow wants red to vary fastest.
  signal = np.indices([_TABLE_SIZE] * 3).reshape(3, -1)[::-1].T
  nits = TRANSFERS[ColorTrc(transfer)](signal / (_TABLE_SIZE - 1))
  light = np.maximum(nits @ _BT2020_TO_BT709.T, 0) / _WHITE_NITS
  # One gain for all three channels keeps the hue.
  peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
  excess = (peak - _KNEE) / (1 - _KNEE)
  light *= (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak
  return ImageFilter.Color3DLUT(_TABLE_SIZE, light ** (1 / 2.4))  # BT.1886
