"""What every kind of video offers."""

import abc
import os
import pathlib
from collections.abc import Generator, Sequence

import numpy as np
from jaxtyping import Float, UInt8

from rvos_jax.errors import InputError

Frame = UInt8[np.ndarray, "height width 3"]

DEFAULT_RATE = 24  # frames a second, for sources without a clock
MAX_SIDE = 8192


class Video(abc.ABC):
  """RGB frames of one size, which several threads may read at once.

  Attributes:
    height: In pixels, after rotation and any stretch to square pixels.
    width: Likewise.
    names: A folder's file stems; otherwise "00000", "00001" and so on.
    times: When each frame appears, in seconds after the first.
    duration: When the last frame disappears.
    source: The file or folder that the frames come from, if there is one.
  """

  def __init__(
    self,
    height: int,
    width: int,
    edges: Float[np.ndarray, " frames+1"],
    *,
    names: Sequence[str] | None = None,
    source: str | None = None,
  ):
    """`edges` holds the start of every frame, then the end of the last."""
    check_size(height, width, source or "the video")
    self.height = height
    self.width = width
    self.times = edges[:-1]
    self.duration = float(edges[-1])
    self.names = tuple(names or (f"{i:05d}" for i in range(len(self))))
    self.source = source

  def __len__(self) -> int:
    return len(self.times)

  def companion(self, folder: pathlib.Path, suffix: str = "") -> pathlib.Path:
    """Where `folder` keeps what belongs to this video, such as its flow.

    That is under the name of its folder of frames or its file's stem; or, where
    names repeat, under its parent folder's name and then its own.
    """
    if self.source is None:
      return folder
    source = pathlib.Path(os.path.normpath(self.source))
    name = (source.name if source.is_dir() else source.stem) + suffix
    nested = folder / source.parent.name / name
    return nested if nested.exists() else folder / name

  def read(
    self, indices: Sequence[int] | None = None
  ) -> Generator[Frame, None, None]:
    """Yields the frames at `indices`, in that order; by default, all of them.

    Ascending and descending orders are the quick ones. Each array is new.
    """
    if indices is None:
      indices = range(len(self))
    for index in indices:
      if not 0 <= index < len(self):
        raise IndexError(f"no frame {index} in a video of {len(self)} frames")
    return self._read([int(index) for index in indices])

  @abc.abstractmethod
  def _read(self, indices: Sequence[int]) -> Generator[Frame, None, None]:
    """Yields the frames at `indices`, which are all in range."""


def even_edges(
  frames: int, rate: float = DEFAULT_RATE
) -> Float[np.ndarray, " frames+1"]:
  """The frame edges, in seconds, of a video with a constant rate."""
  return np.arange(frames + 1) / rate


def check_size(height: int, width: int, name: object) -> None:
  if max(height, width) > MAX_SIDE:
    raise InputError(
      f"{name} is {width}x{height}; the limit is {MAX_SIDE} pixels a side"
    )
