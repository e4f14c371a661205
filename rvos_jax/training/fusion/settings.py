"""The groups of keys in a fusion config. The defaults are the paper's."""

import dataclasses

from rvos_jax.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class Augmentation:
  """How a clip becomes a training example. One draw serves all its pictures.

  Attributes:
    reach: How many frames away each neighbour may be.
    brightness: How far it may change, as a fraction; so too the next two.
    zoom: The largest factor by which the canvas grows or shrinks. Like the
      next two, it is not in the paper, and is for small data sets.
    shift: How far the canvas may move, as a fraction of its side.
    mirror: Flips half of the clips with their flow, unless the sentence names
      a side or a way of turning.
  """

  reach: int = 5
  brightness: float = 0.1
  contrast: float = 0.05
  saturation: float = 0.05
  zoom: float = 1.0
  shift: float = 0.0
  mirror: bool = False

  def __post_init__(self) -> None:
    if self.reach < 1 or self.zoom < 1:
      raise InputError("reach and zoom must be at least 1")
    for name in ("brightness", "contrast", "saturation", "shift"):
      if not 0 <= getattr(self, name) < 1:
        raise InputError(f"{name} must be at least 0 and less than 1")


# What inference sees.
UNCHANGED = Augmentation(reach=1, brightness=0, contrast=0, saturation=0)
