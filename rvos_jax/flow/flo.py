"""Flow that another program wrote, as Middlebury `.flo` files."""

import itertools
import os
import pathlib
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from rvos_jax.errors import InputError
from rvos_jax.flow.estimator import Flow, FlowPair
from rvos_jax.video import Video

_HEADER = struct.Struct("<4sii")
_MAGIC = b"PIEH"
_UNKNOWN = 1e9  # the format marks a pixel without flow by a larger value


class FloFiles:
  """Reads `<folder>/<video>/{forward,backward}/<frame>.flo`.

  `<video>` is the name of the folder of frames, or of the video file without
  its suffix. Where that is not unique, put the parent folder's name before it:
  `<folder>/<parent>/<video>/`. An array has no name, and reads `<folder>/`.

  Each file is named after the frame that its flow starts from, so the last
  frame has no forward file and the first no backward one.
  """

  def __init__(self, folder: str | os.PathLike[str]):
    self._folder = pathlib.Path(folder).expanduser().resolve()
    if not self._folder.is_dir():
      raise InputError(f"{folder} is not a folder of .flo files")

  @property
  def settings(self) -> dict[str, Any]:
    return {"estimator": "files", "folder": str(self._folder)}

  def flows(self, video: Video) -> Iterator[FlowPair]:
    folder = video.companion(self._folder)
    pairs = [
      (folder / f"forward/{earlier}.flo", folder / f"backward/{later}.flo")
      for earlier, later in itertools.pairwise(video.names)
    ]
    # A gap is reported now, not after the work on every earlier frame.
    for path in itertools.chain.from_iterable(pairs):
      if not path.is_file():
        raise InputError(f"the flow file {path} is missing")
    return (
      FlowPair(_read(forward, video), _read(backward, video))
      for forward, backward in pairs
    )


def _read(path: pathlib.Path, video: Video) -> Flow:
  try:
    data = path.read_bytes()
  except OSError as error:
    raise InputError(f"cannot read {path}: {error.strerror}") from error
  if len(data) < _HEADER.size or not data.startswith(_MAGIC):
    raise InputError(f"{path} is not a .flo file")
  _, width, height = _HEADER.unpack_from(data)
  if (width, height) != (video.width, video.height):
    raise InputError(
      f"{path} is {width}x{height}, but the frames are"
      f" {video.width}x{video.height}"
    )
  if len(data) != _HEADER.size + height * width * 8:
    raise InputError(f"{path} is damaged: its length does not fit its header")
  flow = np.frombuffer(data, "<f4", offset=_HEADER.size)
  return np.where(abs(flow) <= _UNKNOWN, flow, 0).reshape(height, width, 2)
