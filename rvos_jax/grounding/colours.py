"""Names the colours of an object's own pixels."""

import cv2
import numpy as np
from jaxtyping import Float

from rvos_jax.grounding.interfaces import Picture
from rvos_jax.language import Colour
from rvos_jax.masks import Mask

# The centre and half-width of each hue, in degrees. Neighbours overlap, as
# people's names for them do.
_HUES = {
  "red": (355, 20),
  "orange": (25, 17),
  "brown": (28, 24),
  "yellow": (55, 20),
  "green": (122, 58),
  "blue": (212, 42),
  "purple": (278, 42),
  "pink": (330, 32),
}
# Where a part lies on an upright body, from its top (0) to its bottom (1).
_BANDS = {
  (0.0, 0.22): "hair hat cap helmet beanie hood scarf beard head",
  (0.15, 0.65): "shirt t-shirt tshirt top jacket coat sweater hoodie jersey"
  " vest blouse polo sweatshirt tee",
  (0.45, 0.95): "pants trousers shorts jeans skirt leggings",
  (0.85, 1.0): "shoe shoes boot boots sock socks",
}
_MOST_PIXELS = 64  # a side


def colour_share(picture: Picture, mask: Mask, colour: Colour) -> float:
  """The share of the named part that has the colours; 1 if evenly all."""
  top, bottom = _band(colour.part)
  height = len(mask.pixels)
  step = max(max(mask.pixels.shape) // _MOST_PIXELS, 1)
  part = np.s_[int(top * height) : int(bottom * height) + 1 : step, ::step]
  pixels = picture[mask.region][part][mask.pixels[part]]
  if not len(pixels):
    return 0.0
  hsv = cv2.cvtColor(pixels[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
  shares = [_membership(name, *hsv[0].T).mean() for name in colour.names]
  return float(min(np.prod(shares) ** (1 / len(shares)) * len(shares), 1))


def _band(part: str | None) -> tuple[float, float]:
  noun = part.split()[-1] if part else None
  bands = (band for band, nouns in _BANDS.items() if noun in nouns.split())
  return next(bands, (0.0, 1.0))


def _membership(
  name: str,
  hue: Float[np.ndarray, " n"],
  saturation: Float[np.ndarray, " n"],
  value: Float[np.ndarray, " n"],
) -> Float[np.ndarray, " n"]:
  """How well each pixel goes by the name, from 0 to 1."""
  chroma = saturation * value
  is_coloured = _ramp(saturation, 0.12, 0.35) * _ramp(chroma, 0.04, 0.14)
  match name:
    case "black":
      return _ramp(value, 0.42, 0.2) * _ramp(chroma, 0.25, 0.1)
    case "white":
      return _ramp(value, 0.45, 0.75) * _ramp(saturation, 0.4, 0.18)
    case "grey":
      is_middling = _ramp(value, 0.15, 0.3) * _ramp(value, 0.92, 0.72)
      return is_middling * _ramp(saturation, 0.35, 0.15)
  centre, reach = _HUES[name]
  distance = np.abs((hue - centre + 180) % 360 - 180)
  has_hue = _ramp(distance, 1.25 * reach, 0.75 * reach) * is_coloured
  match name:
    case "brown":
      return has_hue * _ramp(value, 0.85, 0.6)
    case "red" | "orange":  # skin has these hues too, but paler
      return has_hue * _ramp(saturation, 0.35, 0.6)
  return has_hue


def _ramp(x: np.ndarray, zero: float, one: float) -> np.ndarray:
  return ((x - zero) / (one - zero)).clip(0, 1)
