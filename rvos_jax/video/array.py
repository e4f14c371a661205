"""Frames that are already in memory."""

from collections.abc import Generator, Sequence

import numpy as np
import numpy.typing as npt

from rvos_jax.errors import InputError
from rvos_jax.video.base import Frame, Video, even_edges


class ArrayVideo(Video):
  """A uint8 array of RGB frames, or of a single one."""

  def __init__(self, frames: npt.ArrayLike):
    try:
      array = np.asarray(frames)
    except ValueError as error:
      raise InputError("the video's frames differ in size") from error
    if (
      array.dtype != np.uint8
      or array.ndim not in (3, 4)
      or array.shape[-1] != 3
      or not array.size
    ):
      raise InputError(
        "a video must be a path or a uint8 array [frames, height, width, 3], "
        f"not {array.dtype} {list(array.shape)}"
      )
    self._frames = array if array.ndim == 4 else array[None]
    count, height, width, _ = self._frames.shape
    super().__init__(height, width, even_edges(count))

  def _read(self, indices: Sequence[int]) -> Generator[Frame, None, None]:
    return (self._frames[index].copy() for index in indices)
