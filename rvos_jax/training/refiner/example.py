"""What the refiner trains on."""

from typing import NamedTuple

import numpy as np
from jaxtyping import UInt8


class Example(NamedTuple):
  """Bytes, to keep transfers small. Each level is a fraction of 255."""

  inputs: UInt8[np.ndarray, "h w 5"]
  # How much of a pixel is the object.
  target: UInt8[np.ndarray, "h w"]
  # How much of it counts: padding and void pixels do not.
  weight: UInt8[np.ndarray, "h w"]
