"""Examples from prepared benchmarks: one for each sight of each object."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rvos_jax.datasets.prepared import PreparedSplit
from rvos_jax.errors import InputError
from rvos_jax.flow.options import describe, differ
from rvos_jax.models.refiner import RefinerConfig
from rvos_jax.training.refiner.augmentation import Scene, make_example
from rvos_jax.training.refiner.example import Example
from rvos_jax.training.refiner.settings import Augmentation
from rvos_jax.training.settings import Source


class PreparedExamples:
  """Videos bring their stored motion, and stills get a synthetic one."""

  def __init__(
    self,
    sources: Sequence[Source],
    data_dir: str,
    network: RefinerConfig,
    augmentation: Augmentation,
  ):
    splits = [_open(source, data_dir, network.use_flow) for source in sources]
    self._sights = [
      (split, video, object_id, frame)
      for split in splits
      for video in split.videos
      for object_id, frames in video.visible.items()
      for frame in frames
    ]
    self._framing = network.framing
    self._augmentation = augmentation

  def __len__(self) -> int:
    return len(self._sights)

  def make(self, index: int, rng: np.random.Generator) -> Example:
    split, video, object_id, frame = self._sights[index]
    (image,), (annotation,) = split.read(video, [frame])
    assert annotation is not None
    scene = Scene(
      image,
      annotation.masks[object_id],
      split.read_magnitude(video, frame),
      annotation.void,
    )
    return make_example(scene, self._framing, self._augmentation, rng)


def flow_settings(
  sources: Sequence[Source], data_dir: str
) -> dict[str, Any] | None:
  """Tells which flow the videos of `sources` have; None for stills alone."""
  splits = (_open(source, data_dir, use_flow=True) for source in sources)
  flows = [s.flow_settings for s in splits if s.flow_settings and _moves(s)]
  for first, second in itertools.combinations(flows, 2):
    if differ(first, second):
      raise InputError(
        f"a run takes one kind of flow, but {data_dir} has both"
        f" {describe(first)} and {describe(second)}"
      )
  return flows[0] if flows else None


def _moves(split: PreparedSplit) -> bool:
  return any(len(video.frame_names) > 1 for video in split.videos)


def _open(source: Source, data_dir: str, use_flow: bool) -> PreparedSplit:
  split = PreparedSplit(source.benchmark, data_dir, source.split)
  if not any(frames for v in split.videos for frames in v.visible.values()):
    raise InputError(f"{source.benchmark}'s split {source.split} has no masks")
  if use_flow and _moves(split) and not split.has_flow:
    raise InputError(
      f"{source.benchmark} in {data_dir} has no optical flow; run `rvos"
      " prepare` again with `--flow dis --overwrite`"
    )
  return split
