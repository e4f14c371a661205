"""Encodes frames as an MP4 file that any player shows."""

import contextlib
import fractions
import pathlib
from collections.abc import Callable, Iterator

import av
import numpy as np
from av.video.reformatter import (
  ColorPrimaries,
  ColorRange,
  Colorspace,
  ColorTrc,
  VideoReformatter,
)

from rvos_jax.video import Frame, Video

_TICKS_PER_SECOND = 90_000
# Above this many pixels, encoding would take as long as tracking.
_LARGE_FRAME = 2560 * 1440


@contextlib.contextmanager
def mp4_writer(
  path: pathlib.Path, like: Video
) -> Iterator[Callable[[Frame], None]]:
  """Gives a function to call with each frame of a video timed as `like` is.

  H.264's usual pixel format needs even sides, so an odd one gains a pixel.
  """
  edges = np.append(like.times, like.duration) * _TICKS_PER_SECOND
  # Frames closer than a tick must still follow one another.
  lengths = np.diff(edges.round().astype(np.int64)).clip(min=1)
  durations = dict(
    zip((lengths.cumsum() - lengths).tolist(), lengths.tolist(), strict=True)
  )
  starts = iter(durations)
  padding = (0, like.height % 2), (0, like.width % 2), (0, 0)
  scaler = VideoReformatter()

  with av.open(
    f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}
  ) as container:
    stream = _add_stream(container, like)

    def encode(frame: av.VideoFrame | None) -> None:
      for packet in stream.encode(frame):
        packet.duration = durations[packet.pts]
        container.mux(packet)

    def write(pixels: Frame) -> None:
      if np.any(padding):
        pixels = np.pad(pixels, padding, "edge")
      frame = scaler.reformat(
        av.VideoFrame.from_ndarray(pixels, "rgb24"),
        format=stream.pix_fmt,
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
      )
      frame.pts = next(starts)
      encode(frame)

    yield write
    encode(None)


def _add_stream(
  container: av.container.OutputContainer, like: Video
) -> av.VideoStream:
  is_large = like.height * like.width > _LARGE_FRAME
  preset = "ultrafast" if is_large else "veryfast"
  stream = container.add_stream(
    "libx264",
    rate=max(round(len(like) / like.duration), 1),
    # With B-frames, a variable rate can cost the last frames their place.
    options={"preset": preset, "crf": "20", "bf": "0"},
  )
  stream.height = like.height + like.height % 2
  stream.width = like.width + like.width % 2
  stream.pix_fmt = "yuv420p"
  stream.codec_context.time_base = fractions.Fraction(1, _TICKS_PER_SECOND)
  stream.colorspace = 1  # AVCOL_SPC_BT709
  stream.color_range = ColorRange.MPEG
  stream.color_primaries = ColorPrimaries.BT709
  stream.color_trc = ColorTrc.BT709
  return stream
