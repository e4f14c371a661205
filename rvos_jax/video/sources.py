"""Chooses the reader for whatever the user calls a video."""

import os
import pathlib
import stat
from collections.abc import Iterable

import numpy.typing as npt
from PIL import Image

from rvos_jax.errors import InputError
from rvos_jax.video import pictures
from rvos_jax.video.array import ArrayVideo
from rvos_jax.video.base import Video
from rvos_jax.video.file import FileVideo

VideoSource = str | os.PathLike[str] | npt.ArrayLike | Image.Image | Video


def open_video(source: VideoSource) -> Video:
  """Opens a video file, a folder of frames, a picture or a uint8 RGB array.

  Raises:
    InputError: The source is missing, damaged, too large or not a video.
  """
  if isinstance(source, Video):
    return source
  if isinstance(source, Image.Image):
    return ArrayVideo(pictures.as_shown(source))
  if not isinstance(source, str | os.PathLike):
    return ArrayVideo(source)
  try:
    return _open_path(os.fspath(source))
  except OSError as error:
    raise InputError(f"cannot read {source}: {error.strerror}") from error


def open_frames(paths: Iterable[str | os.PathLike[str]]) -> Video:
  """Opens picture files as the frames of a video, in the order given."""
  return pictures.PictureVideo([pathlib.Path(p).absolute() for p in paths])


def _open_path(source: str) -> Video:
  if not source:
    raise InputError("the video's path is empty")
  # Frames are read later, perhaps from another working directory.
  path = pathlib.Path(source).absolute()
  mode = path.stat().st_mode
  if stat.S_ISDIR(mode):
    return pictures.PictureVideo(pictures.list_pictures(path), source=str(path))
  if not stat.S_ISREG(mode):
    raise InputError(f"{path} is a pipe or a device; save the video to a file")
  if pictures.is_still_picture(path):
    return pictures.PictureVideo([path], source=str(path))
  return FileVideo(path)
