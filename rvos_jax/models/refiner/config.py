"""All that inference needs besides weights. The defaults are the paper's."""

import dataclasses

from rvos_jax.errors import InputError
from rvos_jax.models.resnet import ResNetConfig

# Each stage's rates share no factor, so that their taps leave no holes, and
# they average to plain dilation's 2 and 4.
HYBRID_RATES = ((1, 2, 3), (3, 4, 5))

_RESNET_101 = ResNetConfig(depth=101, rates=HYBRID_RATES)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Framing:
  """Which part of a frame the network sees for a box, and how large.

  Attributes:
    canvas: The long and the short side at zoom 1, in pixels.
    context: None shows the whole frame, shrunk if it does not fit the canvas.
      A number shows the box with a margin of that fraction of its size on each
      side, stretched to fill the canvas.
    test_zooms: The zooms that test-time augmentation averages.
  """

  canvas: tuple[int, int] = (854, 480)
  context: float | None = None
  test_zooms: tuple[float, ...] = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75)

  def __post_init__(self) -> None:
    if min(self.canvas) < 1 or min(self.test_zooms, default=0) <= 0:
      raise InputError("canvas and test_zooms must hold positive numbers")
    if self.context is not None and self.context < 0:
      raise InputError(f"context must be at least 0, not {self.context}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class RefinerConfig:
  """A refiner's sizes. Without `use_flow` it ignores the motion channel."""

  backbone: ResNetConfig = _RESNET_101
  aspp_width: int = 256
  aspp_rates: tuple[int, ...] = (12, 24, 36)
  use_flow: bool = True
  framing: Framing = Framing()

  def __post_init__(self) -> None:
    if min((self.aspp_width, *self.aspp_rates)) < 1:
      raise InputError("aspp_width and aspp_rates must be positive")
