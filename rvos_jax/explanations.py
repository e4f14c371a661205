"""Why a sentence was answered as it was."""

import dataclasses
from collections.abc import Mapping

from rvos_jax.masks import Box, Mask


@dataclasses.dataclass(frozen=True, eq=False)
class Alternative:
  """One candidate, on a frame that shows it well."""

  frame: int
  box: Box  # in pixels
  mask: Mask = dataclasses.field(repr=False)  # empty if it was never outlined
  probability: float  # that it is the one meant, if any is
  cues: Mapping[str, float]  # log-likelihoods, less the first candidate's
  is_chosen: bool


@dataclasses.dataclass(frozen=True, eq=False)
class Explanation:
  """The choice for one thing. "The horse and its rider" has two."""

  name: str
  reading: tuple[str, ...]
  presence: float  # the probability that the thing is in the video
  alternatives: tuple[Alternative, ...]  # best first; `pick` counts from 1

  def __str__(self) -> str:
    names = list(self.alternatives[0].cues)
    rows = [["", "frame", "chance", *names]]
    for number, each in enumerate(self.alternatives, start=1):
      rows.append(
        [
          "*" * each.is_chosen + str(number),
          str(each.frame),
          f"{each.probability:.0%}",
          *(f"{each.cues[name]:+.1f}" for name in names),
        ]
      )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ("  ".join(map(str.rjust, row, widths)) for row in rows)
    presence = f"in the video: {self.presence:.0%}"
    return "\n".join([*self.reading, presence, *table])
