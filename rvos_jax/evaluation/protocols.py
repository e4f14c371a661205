"""The choices that decide what a score means. Cheap to import."""

import dataclasses

# What stands for an object: its sentence, its first true box or mask, both, or
# its sentence with the help of a `prompts.Oracle`.
MARK_PROMPTS = ("box", "mask")
PROMPTS = (
  "sentence",
  *MARK_PROMPTS,
  "mask+sentence",
  "oracle-identity",
  "oracle-boxes",
)


@dataclasses.dataclass(frozen=True)
class Protocol:
  """One of the two modes of the DAVIS toolkit.

  Attributes:
    name: As given to `--protocol`.
    skips_ends: Whether a video's first and last frames are left out.
    ignores_void: Whether void pixels are left out, or count as background.
    matches_unsupervised: Whether best-match scores use DAVIS 2017's
      `Annotations_unsupervised`, where it was downloaded.
  """

  name: str
  skips_ends: bool
  ignores_void: bool
  matches_unsupervised: bool

  def scored(self, frames: tuple[int, ...]) -> tuple[int, ...]:
    """The frames that count. A video too short to lose two is scored whole."""
    return frames[1:-1] if self.skips_ends and len(frames) > 2 else frames


SEMI_SUPERVISED = Protocol(
  "semi-supervised",
  skips_ends=True,
  ignores_void=False,
  matches_unsupervised=False,
)
ALL_FRAMES = Protocol(
  "all-frames", skips_ends=False, ignores_void=True, matches_unsupervised=True
)
PROTOCOLS = {each.name: each for each in (SEMI_SUPERVISED, ALL_FRAMES)}


def is_davis(benchmark: str) -> bool:
  return benchmark in ("davis2016", "davis2017")


def default_protocol(benchmark: str) -> Protocol:
  return SEMI_SUPERVISED if is_davis(benchmark) else ALL_FRAMES
