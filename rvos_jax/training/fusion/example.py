"""What the fusion network trains on."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int, UInt8


class Example(NamedTuple):
  """The network's `Inputs`, and the mask of the middle frame."""

  frames: UInt8[np.ndarray, "3 size size 3"]
  flow_pictures: UInt8[np.ndarray, "3 size size 3"] | None
  ids: Int[np.ndarray, " length"]
  is_token: Bool[np.ndarray, " length"]
  target: Bool[np.ndarray, "size size"]
