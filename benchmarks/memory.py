"""Compares the peak memory of `rvos segment` on 60 and on 600 frames.

    python benchmarks/memory.py VIDEO SENTENCE

Both clips play VIDEO back and forth, as H.264.
"""

import itertools
import pathlib
import sys
import tempfile

import av
from commands import RVOS, measure

from rvos_jax.video import open_video


def write_loop(path, source, length):
  video = open_video(source)
  there_and_back = [*range(len(video)), *reversed(range(len(video)))]
  indices = list(itertools.islice(itertools.cycle(there_and_back), length))
  with av.open(path, "w") as container:
    stream = container.add_stream("libx264", 24, {"preset": "veryfast"})
    stream.height, stream.width = video.height, video.width
    for frame in video.read(indices):
      container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
    container.mux(stream.encode())


def main(source, sentence):
  with tempfile.TemporaryDirectory() as scratch:
    # The first run only fills the compilation cache.
    for length in (8, 60, 600):
      clip = pathlib.Path(scratch, f"{length}.mp4")
      write_loop(clip, source, length)
      out = clip.with_suffix("")
      cost = measure([*RVOS, "segment", clip, sentence, "--out", out])
      if length > 8:
        print(
          f"{length:4} frames {cost.seconds:6.1f} s {cost.gigabytes:5.2f} GB"
        )


if __name__ == "__main__":
  main(*sys.argv[1:])
