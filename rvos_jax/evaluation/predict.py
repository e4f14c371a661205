"""Runs a method on one video of a benchmark and writes its masks."""

import contextlib
import itertools
import pathlib
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from rvos_jax.background import in_background
from rvos_jax.datasets.records import VideoRecord
from rvos_jax.errors import InputError
from rvos_jax.evaluation.plan import MaskFolder, Query, VideoPlan
from rvos_jax.export.folder import writing_to
from rvos_jax.export.palette import write_labels
from rvos_jax.masks import Mask, merge_masks, stack_masks
from rvos_jax.prompts import Prompt
from rvos_jax.results import FrameResult

if TYPE_CHECKING:
  from rvos_jax.segmenter import Segmenter


def predict_video(
  segmenter: "Segmenter", video: VideoPlan, prompt: str, masks: pathlib.Path
) -> None:
  """Writes the video's folders under `masks`. `prompt` is one of `PROMPTS`."""
  record = video.record
  wanted = {frame: rank for rank, frame in enumerate(video.frames)}
  source = record.open_video()
  if len(source) <= max(wanted):
    raise InputError(
      f"{record.name} has {len(source)} frames, but frame {max(wanted) + 1} is"
      " to be scored"
    )
  prompts, positions = _prompts(video, prompt)
  files = {folder: video.files(folder, masks) for folder in video.folders}

  def write(frame: FrameResult) -> None:
    answers = {query: frame.object_masks[k] for query, k in positions.items()}
    for folder, paths in files.items():
      path = paths[wanted[frame.index]]
      with writing_to(masks):
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_png(path, folder, answers, source.height, source.width)

  with (
    contextlib.closing(segmenter.stream(source, prompts)) as frames,
    in_background(write) as submit,
  ):
    for frame in itertools.islice(frames, max(wanted) + 1):
      if frame.index in wanted:
        submit(frame)


def _prompts(
  video: VideoPlan, kind: str
) -> tuple[Sequence[str | Prompt], dict[Query, int]]:
  """Returns the distinct prompts, and the position of each query's."""
  prompts: dict[Hashable, str | Prompt] = {}
  positions = {}
  for query in video.queries:
    key = query.sentence if kind == "sentence" else query.object_ids
    if key not in prompts:
      prompts[key] = (
        key if isinstance(key, str) else _true_prompt(video.record, query, kind)
      )
    positions[query] = list(prompts).index(key)
  return list(prompts.values()), positions


def _true_prompt(record: VideoRecord, query: Query, kind: str) -> Prompt:
  """The query's true box or mask on the first frame that shows it."""
  if annotations := record.annotations:
    for frame in annotations.frames:
      truth = annotations.read_frame(frame)
      target = truth.target(query.object_ids)
      if target and target.box:
        if kind == "box":
          return Prompt(frame=frame, box=target.box)
        [mask] = stack_masks([target], truth.height, truth.width)
        return Prompt(frame=frame, mask=mask)
  raise InputError(
    f"no annotation of {record.name} shows {query.sentence or query.id!r}, so"
    f" it has no true {kind}"
  )


def _write_png(
  path: pathlib.Path,
  folder: MaskFolder,
  answers: Mapping[Query, Mask],
  height: int,
  width: int,
) -> None:
  masks = [answers[query] for query in folder.queries]
  labels = merge_masks(masks, height, width)
  if folder.indexed:
    ids = [0, *(query.object_ids[0] for query in folder.queries)]
    write_labels(path, np.array(ids, np.uint8)[labels])
  else:
    Image.fromarray(labels * 255).save(path, compress_level=1)
