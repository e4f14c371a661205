"""Exact access to a video file's frames by their number."""

import bisect
import contextlib
import pathlib
from collections.abc import Iterator, Sequence
from typing import Any, Self, cast

import av

from rvos_jax.video.container import DamageError, decode, open_stream
from rvos_jax.video.timeline import Timeline


class Cursor:
  """One decoder, which seeks when that is needed or saves work."""

  def __init__(self, path: pathlib.Path, timeline: Timeline):
    self._path = path
    self._timeline = timeline
    self._resources = contextlib.ExitStack()

  def __enter__(self) -> Self:
    self._rewind()
    return self

  def __exit__(self, *error: Any) -> None:
    self._resources.__exit__(*error)

  def frame(self, index: int) -> av.VideoFrame:
    """Returns the frame that a decode from the start gives at `index`."""
    points = self._timeline.seek_points
    point = bisect.bisect(points, index) - 1
    if index < self._index or points[point] > self._index + 1:
      self._seek(point, index)
    while self._index < index:
      self._advance()
    return self._frame

  def _rewind(self) -> None:
    """Goes to the first frame by reopening, which works for every format."""
    self._resources.close()
    self._container, self._stream = self._resources.enter_context(
      open_stream(self._path)
    )
    self._frames: Iterator[av.VideoFrame] = decode(
      self._container, self._stream
    )
    self._index = -1

  def _advance(self) -> None:
    frame = next(self._frames, None)
    self._index += 1
    if (
      frame is None
      or frame.is_corrupt
      or frame.pts != self._timeline.stamps[self._index]
    ):
      raise DamageError(self._path)
    self._frame = frame

  def _seek(self, point: int, index: int) -> None:
    """Goes to a frame at or before `index`, trying the seek point `point`."""
    if self._index < 0:
      # Decoders adapt to the encoder that the first packet names.
      self._advance()
    # There are seek points only where every frame has a stamp.
    stamps = cast(Sequence[int], self._timeline.stamps)
    # A seek may land late: some containers seek by decoding time, and some
    # key frames give no picture until several more have been decoded.
    for attempt in range(point, 0, -1):
      start = self._timeline.seek_points[attempt]
      self._container.seek(stamps[start], stream=self._stream)
      self._frames = decode(self._container, self._stream)
      # Frames shown before a key frame may lean on ones that were skipped.
      frame = next((frame for frame in self._frames if frame.key_frame), None)
      if frame and frame.pts is not None and frame.pts <= stamps[index]:
        self._index = bisect.bisect_left(stamps, frame.pts)
        self._frame = frame
        return
    self._rewind()
