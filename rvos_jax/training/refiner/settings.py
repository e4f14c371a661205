"""The groups of keys in a refiner's config. The defaults are the paper's."""

import dataclasses

from rvos_jax.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class Augmentation:
  """How a frame and a mask become a training example.

  Attributes:
    crop: The side of an example, in pixels.
    zooms: The range from which its zoom is drawn, uniformly.
    box_jitter: How far each edge of the box may move, as a fraction of the
      box's size.
    motionless: The share of examples whose motion is blanked. Not in the
      paper; it teaches the network to manage on single pictures.
  """

  crop: int = 513
  zooms: tuple[float, float] = (0.5, 2.0)
  box_jitter: float = 0.2
  motionless: float = 0.0

  def __post_init__(self) -> None:
    if self.crop < 1 or not 0 < self.zooms[0] <= self.zooms[1]:
      raise InputError("crop must be positive, and zooms a positive range")
    if not 0 <= self.box_jitter < 0.5:
      raise InputError("box_jitter must be at least 0 and less than 0.5")
    if not 0 <= self.motionless <= 1:
      raise InputError("motionless must be from 0 to 1")


@dataclasses.dataclass(frozen=True, kw_only=True)
class FineTuning:
  """What differs from training when a network is fitted to a first frame."""

  batch_size: int = 4
  learning_rate: float = 1e-4

  def __post_init__(self) -> None:
    if self.batch_size < 1 or self.learning_rate <= 0:
      raise InputError("fine_tuning needs a positive batch size and rate")
