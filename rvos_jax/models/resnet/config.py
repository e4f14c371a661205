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
    rates: Dilation rates for the last stages, a tuple for each. Such a stage
      does not stride, and its 3x3 convolutions take the rates in turn,
      starting over when they run out.
  """

  depth: int
  width: int = 64
  rates: tuple[tuple[int, ...], ...] = ()

  def __post_init__(self) -> None:
    if self.depth not in _BLOCKS:
      depths = ", ".join(map(str, _BLOCKS))
      raise InputError(f"a ResNet's depth is one of {depths}, not {self.depth}")
    if len(self.rates) > 3 or any(min(r, default=0) < 1 for r in self.rates):
      raise InputError(
        "a ResNet takes positive rates for up to three stages, not"
        f" {self.rates}"
      )

  @property
  def blocks(self) -> tuple[int, ...]:
    return _BLOCKS[self.depth]

  @property
  def bottleneck(self) -> bool:
    return self.depth >= 50

  @property
  def channels(self) -> tuple[int, ...]:
    """The width of each stage's output."""
    first = self.width * (4 if self.bottleneck else 1)
    return tuple(first << stage for stage in range(len(self.blocks)))

  @property
  def stride(self) -> int:
    """The distance in pixels between the last stage's features."""
    return 32 >> len(self.rates)
