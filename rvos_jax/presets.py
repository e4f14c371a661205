"""Named settings. Light enough for `rvos --help` to import."""

import dataclasses
import os

METHODS = ("tracker", "refiner", "fusion")
DTYPES = ("float32", "bfloat16", "float16")
DETECTOR = "google/owlvit-base-patch32"
MATCHER = "google/siglip-base-patch16-224"
TRACKER = "facebook/sam2.1-hiera-tiny"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Window:
  """How the tracker frames an object when it does not read whole frames."""

  # The side of the network's input, a multiple of 32.
  size: int = 512
  # Room on each side of the last mask's box, in geometric means of its sides.
  margin: float = 0.5
  # The least width and height, in geometric means of the frame's sides.
  least_side: float = 0.35
  # The most passes over one frame, when the first window misses or fits badly.
  looks: int = 3
  # The most frames in memory: the prompted one, and the latest.
  memories: int = 4


@dataclasses.dataclass(frozen=True, kw_only=True)
class Preset:
  """A trade of speed against fidelity to SAM 2.1's reference."""

  # None reads whole frames at the model's own size.
  window: Window | None


PRESETS = {
  "default": Preset(window=Window()),
  "fast": Preset(window=Window(size=384, memories=3, looks=2)),
  "exact": Preset(window=None),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class RefinerOptions:
  """How the method "refiner" runs. The defaults are the paper's."""

  # A file or folder of another grounder's boxes, in place of the detector's.
  proposals: str | os.PathLike[str] | None = None
  # "dis", RAFT's .pth file or a folder of .flo files; by default, as trained.
  flow: str | os.PathLike[str] | None = None
  temporal_consistency: bool = True
  # Whether to average over scales and mirror images.
  augment: bool = True
  # On the frame of a given mask.
  fine_tune_steps: int = 1000


@dataclasses.dataclass(frozen=True, kw_only=True)
class FusionOptions:
  """How the method "fusion" runs."""

  # As for the refiner.
  flow: str | os.PathLike[str] | None = None
  # The paper's threshold: half of the frame's highest probability, in place of
  # 0.5. It never gives an empty mask.
  half_of_maximum: bool = False
