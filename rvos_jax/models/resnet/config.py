"""The sizes of a ResNet."""

import dataclasses

from rvos_jax.errors import InputError

_BLOCKS = {
  18: (2, 2, 2, 2),
  34: (3, 4, 6, 3),
  50: (3, 4, 6, 3),
  101: (3, 4, 23, 3),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class ResNetConfig:
  """Which ResNet, and how far it is dilated.

  Attributes:
    depth: 18, 34, 50 or 101.
    width: The stem's channels. Published weights have 64.
    stages: How many of the four to keep.
    rates: Dilation rates for the last stages, a tuple for each. Such a stage
      does not stride, and its 3x3 convolutions take the rates in turn,
      starting over when they run out.
  """

  depth: int
  width: int = 64
  stages: int = 4
  rates: tuple[tuple[int, ...], ...] = ()

  def __post_init__(self) -> None:
    if self.depth not in _BLOCKS:
      depths = ", ".join(map(str, _BLOCKS))
      raise InputError(f"a ResNet's depth is one of {depths}, not {self.depth}")
    if not len(self.rates) < self.stages <= 4:
      raise InputError("a ResNet has 1 to 4 stages, and no rates for its first")
    if any(min(rates, default=0) < 1 for rates in self.rates):
      raise InputError(f"a ResNet's rates must be positive, not {self.rates}")

  @property
  def blocks(self) -> tuple[int, ...]:
    return _BLOCKS[self.depth][: self.stages]

  @property
  def bottleneck(self) -> bool:
    return self.depth >= 50

  @property
  def channels(self) -> tuple[int, ...]:
    """The width of each stage's output."""
    first = self.width * (4 if self.bottleneck else 1)
    return tuple(first << stage for stage in range(self.stages))

  @property
  def stride(self) -> int:
    """The distance in pixels between the last stage's features."""
    return 2 << (self.stages - len(self.rates))
