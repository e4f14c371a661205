"""Label images as PNG files in the DAVIS palette."""

import os

import numpy as np
from jaxtyping import UInt8, UInt32
from PIL import Image

from rvos_jax.errors import InputError


def _davis_palette() -> UInt8[np.ndarray, "256 3"]:
  """Deals the bits of each index to red, green and blue, top place first."""
  bits = np.arange(256)[:, None] >> np.arange(9) & 1
  return ([128, 64, 32] @ bits.reshape(256, 3, 3)).astype(np.uint8)


PALETTE = _davis_palette()


def write_labels(
  path: str | os.PathLike[str], labels: UInt8[np.ndarray, "height width"]
) -> None:
  """Writes an index image: 0 is the background, k is the k-th object."""
  image = Image.fromarray(labels)
  image.putpalette(PALETTE.tobytes())
  image.save(path, "PNG", compress_level=1)


def read_labels(
  path: str | os.PathLike[str],
) -> UInt8[np.ndarray, "height width"]:
  """Returns a mask file's palette indices or grey levels, ignoring alpha.

  A file saved as RGB must be all grey, or all in the colours of `PALETTE`.
  """
  try:
    with Image.open(path) as image:
      image.load()
  except (OSError, SyntaxError, Image.DecompressionBombError) as error:
    cause = getattr(error, "strerror", None) or "not a whole picture"
    raise InputError(f"cannot read the mask {path}: {cause}") from error
  if image.mode in ("P", "PA", "L", "LA"):
    return np.array(image.getchannel(0))
  if image.mode.startswith("I"):
    levels = np.array(image)
    if levels.max() > 255:
      raise InputError(f"the mask {path} has levels above 255")
    return levels.astype(np.uint8)
  pixels = np.array(image.convert("RGB"))
  if (pixels == pixels[..., :1]).all():
    return pixels[..., 0].copy()
  known, codes = _colour_codes(PALETTE), _colour_codes(pixels)
  if not np.isin(codes, known).all():
    raise InputError(f"the mask {path} has colours outside the DAVIS palette")
  order = known.argsort()
  return order[known.searchsorted(codes, sorter=order)].astype(np.uint8)


def _colour_codes(
  colours: UInt8[np.ndarray, "*shape 3"],
) -> UInt32[np.ndarray, "*shape"]:
  return colours @ np.array([1 << 16, 1 << 8, 1], np.uint32)
