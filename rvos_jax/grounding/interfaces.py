"""What grounding asks of its models. docs/choosing.md shows how to add one.

Boxes are x0, y0, x1, y1, in fractions of the picture.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from jaxtyping import Float, UInt8

from rvos_jax.masks import Mask

Picture = UInt8[np.ndarray, "height width 3"]


class Regions(Protocol):
  """The boxes of one picture, ready to be scored against any text."""

  @property
  def boxes(self) -> Float[np.ndarray, "n 4"]: ...

  @property
  def objectness(self) -> Float[np.ndarray, " n"]:
    """The probability that each box holds any object; ones if unknown."""

  @property
  def features(self) -> Float[np.ndarray, "n e"]:
    """Vectors that are alike for one object in two pictures."""

  def logits(self, text: str) -> Float[np.ndarray, " n"]:
    """The logit that each box shows `text`, such as "the brown dog"."""


class Detector(Protocol):
  @property
  def settings(self) -> dict[str, Any]:
    """Names the model, in values that JSON holds."""

  def detect(self, picture: Picture) -> Regions:
    """Returns the same number of boxes for every picture."""


class Matcher(Protocol):
  """A second opinion, on pictures that each show one object."""

  @property
  def settings(self) -> dict[str, Any]:
    """Names the model, in values that JSON holds."""

  def logits(
    self, picture: Picture, texts: Sequence[str]
  ) -> Float[np.ndarray, " texts"]:
    """The logit that each text describes the picture, which is square."""


class Outliner(Protocol):
  """Draws objects in the frames of one video."""

  @property
  def size(self) -> tuple[int, int]:
    """A frame's width and height."""

  def picture(self, frame: int) -> Picture: ...

  def outline(
    self, frame: int, box: Float[np.ndarray, "4"]
  ) -> tuple[Mask, float]:
    """Returns the object in a box, and how cleanly it is one, from 0 to 1."""
