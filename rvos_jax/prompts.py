"""What a user says about an object, checked before any slow work."""

import contextlib
import dataclasses
import numbers
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float

from rvos_jax.errors import InputError

# A palette PNG has 256 indices: 0 is the background, and 255 means void.
MAX_OBJECTS = 254
MAX_SENTENCE_LENGTH = 1000
MAX_CLICKS = 14


@dataclasses.dataclass(frozen=True, eq=False)
class Oracle:
  """True boxes that help a sentence, for Khoreva et al.'s upper bounds.

  Attributes:
    kind: "identity" takes, in each frame, the proposal that best overlaps the
      object's true box. "boxes" lets the sentence choose among the true boxes
      of all objects.
    boxes: x0, y0, x1, y1 in pixels; zeros for an object that is out of sight.
  """

  kind: Literal["identity", "boxes"]
  boxes: Float[np.ndarray, "frames objects 4"]


@dataclasses.dataclass(frozen=True, eq=False)
class Prompt:
  """One object, given by a sentence, by marks on one frame, or by both.

  Positions are pixels of the frame as a player shows it. For the tracker, marks
  decide which object is meant. A sentence beside clicks decides how much of it
  ("the man" or "the shirt"); beside a box or a mask, it is the object's name.

  Attributes:
    sentence: what the object is, in English.
    frame: the frame that the marks are on, from 0.
    box: x0, y0, x1, y1.
    clicks: x, y of points on the object.
    background_clicks: x, y of points that are not on it.
    mask: the object's pixels, as large as the frame. It needs no other mark.
    pick: takes this candidate of the sentence's explanation, from 1.
    assume_present: takes the best candidate even if the thing seems absent.
    oracle: for experiments with the refiner.
  """

  sentence: str | None = None
  _: dataclasses.KW_ONLY
  frame: int = 0
  box: Sequence[float] | None = None
  clicks: Sequence[Sequence[float]] = ()
  background_clicks: Sequence[Sequence[float]] = ()
  mask: Bool[np.ndarray, "height width"] | None = dataclasses.field(
    default=None, repr=False
  )
  pick: int | None = None
  assume_present: bool = False
  oracle: Oracle | None = dataclasses.field(default=None, repr=False)

  def __post_init__(self) -> None:
    if self.sentence is not None:
      _check_sentence(self.sentence)
    clicks = [*self.clicks, *self.background_clicks]
    for click in clicks:
      _check_numbers(click, 2, "a click is x, y")
    if len(clicks) > MAX_CLICKS:
      raise InputError(f"an object takes at most {MAX_CLICKS} clicks")
    if self.box is not None:
      _check_numbers(self.box, 4, "a box is x0, y0, x1, y1")
      if self.box[0] >= self.box[2] or self.box[1] >= self.box[3]:
        raise InputError(f"the box {self.box} needs x0 < x1 and y0 < y1")
    if self.mask is not None:
      if self.box is not None or clicks:
        raise InputError("a mask cannot be combined with a box or clicks")
      object.__setattr__(self, "mask", np.asarray(self.mask, bool))
      if not np.any(self.mask):
        raise InputError("the given mask is empty")
    if self.pick is not None:
      if not isinstance(self.pick, numbers.Integral) or self.pick < 1:
        raise InputError(f"candidates count from 1, not {self.pick!r}")
      if self.is_located:
        raise InputError("a pick cannot be combined with marks")
    if not self.is_located:
      if clicks:
        raise InputError(
          "background clicks need a box or a click on the object"
        )
      if self.frame:
        raise InputError("a frame goes with a box, a click or a mask on it")
      if self.sentence is None:
        raise InputError("an object needs a sentence, a box, a click or a mask")

  @property
  def is_located(self) -> bool:
    """Whether marks show where the object is."""
    return self.mask is not None or self.box is not None or len(self.clicks) > 0

  def check_fits(self, *, frames: int, height: int, width: int) -> None:
    """Raises `InputError` if a mark lies outside a video of this size."""
    size = f"the {width}x{height} frame"
    if not (
      isinstance(self.frame, numbers.Integral) and 0 <= self.frame < frames
    ):
      raise InputError(
        f"there is no frame {self.frame}: the video has 0 to {frames - 1}"
      )
    for x, y in (*self.clicks, *self.background_clicks):
      if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"the click at {x:g}, {y:g} is outside {size}")
    if self.box is not None:
      x0, y0, x1, y1 = self.box
      if x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height:
        raise InputError(f"the box {self.box} is outside {size}")
    if self.mask is not None and np.shape(self.mask) != (height, width):
      shape = "x".join(map(str, np.shape(self.mask)[::-1]))
      raise InputError(f"the {shape} mask does not match {size}")


Prompts = str | Prompt | Iterable[str | Prompt]


def as_prompts(prompts: Prompts) -> tuple[Prompt, ...]:
  """Accepts one or many sentences and `Prompt`s."""
  items = [prompts] if isinstance(prompts, str | Prompt) else list(prompts)
  if not items:
    raise InputError("give at least one sentence, box, click or mask")
  if len(items) > MAX_OBJECTS:
    raise InputError(
      f"{len(items)} objects were asked for, and the limit is {MAX_OBJECTS}"
    )
  return tuple(p if isinstance(p, Prompt) else Prompt(p) for p in items)


def _check_sentence(sentence: str) -> None:
  if not isinstance(sentence, str):
    raise InputError(f"a sentence is a string, not {type(sentence).__name__}")
  if len(sentence) > MAX_SENTENCE_LENGTH:
    raise InputError(
      f"a sentence has {len(sentence)} characters, and the limit is"
      f" {MAX_SENTENCE_LENGTH}"
    )
  if not any(c.isprintable() and not c.isspace() for c in sentence):
    raise InputError("a sentence is empty")
  try:
    sentence.encode()
  except UnicodeEncodeError:
    raise InputError(f"the sentence {sentence!a} is not UTF-8") from None


def _check_numbers(values: Sequence[float], count: int, form: str) -> None:
  with contextlib.suppress(TypeError, ValueError):
    if np.shape(values) == (count,) and np.isfinite(values).all():
      return
  raise InputError(f"{form}, not {values}")
