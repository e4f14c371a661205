"""Random access to what `rvos prepare` wrote.

Example:
  split = PreparedSplit("jhmdb", data_dir, "test")
  video = split.videos[0]
  frames, annotations = split.read(video, [3, 4, 5])
  truth = annotations[1].target(video.expressions[0].object_ids)
"""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow_datasets as tfds
from etils import epath
from jaxtyping import UInt8

from rvos_jax.datasets import files, stored
from rvos_jax.datasets.records import Annotation
from rvos_jax.errors import InputError
from rvos_jax.flow import Flow, Magnitude
from rvos_jax.locations import absolute

# TFDS's description of a data set. It is written last, so it marks a whole one.
INFO_FILE = "dataset_info.json"


class Clip(NamedTuple):
  """Frames, and the truth for each; None where a frame is not annotated."""

  frames: UInt8[np.ndarray, "frames height width 3"]
  annotations: tuple[Annotation | None, ...]


class PreparedSplit:
  """One split of a prepared benchmark; Grain's workers can each take a copy.

  Attributes:
    videos: The index, in the benchmark's order.
    flow_settings: The `settings` of the estimator behind its flow, or None.
    has_flow: Whether it has flow magnitudes.
  """

  def __init__(
    self, benchmark: str, data_dir: str | os.PathLike[str], split: str
  ):
    folder = dataset_folder(benchmark, data_dir)
    if not (folder / INFO_FILE).exists():
      raise InputError(
        f"{data_dir} has no prepared {benchmark}; run `rvos prepare"
        f" {benchmark} --root DIR --data-dir {data_dir}`"
      )
    with files.reading(folder):
      builder = tfds.builder_from_directory(folder)
      index = builder.info.metadata["videos"]
      if split not in index:
        raise InputError(
          f"{folder} has no split {split!r}, only {', '.join(index)}"
        )
      self.videos = tuple(map(stored.PreparedVideo.from_json, index[split]))
      settings = builder.info.metadata["settings"]
      self.flow_settings: dict[str, Any] | None = settings.get("flow")
      self.has_flow = bool(self.flow_settings)
      self._has_vectors = self.has_flow and "flow" in builder.info.features
      self._examples = builder.as_data_source(split)
    self._folder = folder

  def read(self, video: stored.PreparedVideo, frames: Sequence[int]) -> Clip:
    """Reads and decodes only `frames`, which may repeat, in the order given."""
    examples = [self._fetch(video, frame) for frame in frames]
    return Clip(
      np.stack([stored.decode_frame(example) for example in examples]),
      tuple(
        stored.decode_annotation(example, video.height, video.width)
        for example in examples
      ),
    )

  def read_magnitude(
    self, video: stored.PreparedVideo, frame: int
  ) -> Magnitude | None:
    """A frame's flow magnitude; None without `has_flow`, and for a still."""
    return stored.decode_magnitude(self._fetch(video, frame))

  def read_flow(self, video: stored.PreparedVideo, frame: int) -> Flow:
    """Any frame's flow to the next, at its size; see `flow_of_every_frame`."""
    self.require_flow_vectors()
    example = self._fetch(video, frame)
    return stored.decode_flow(example, video.height, video.width)

  def require_flow_vectors(self) -> None:
    """Raises InputError now, if `read_flow` would."""
    if not self._has_vectors:
      raise InputError(
        f"{self._folder} has no flow vectors, which the fusion network needs;"
        " run `rvos prepare` again with `--flow dis --overwrite`"
      )

  def _fetch(self, video: stored.PreparedVideo, frame: int) -> stored.Example:
    if not 0 <= frame < len(video.frame_names):
      raise IndexError(f"{video.name} has no frame {frame}")
    with files.reading(f"{video.name} in {self._folder}", RuntimeError):
      return self._examples[video.start + frame]


def dataset_folder(
  benchmark: str, data_dir: str | os.PathLike[str]
) -> epath.Path:
  """Where TFDS keeps a benchmark under a local or `gs://` data folder."""
  return absolute(data_dir) / stored.dataset_name(benchmark) / stored.VERSION
