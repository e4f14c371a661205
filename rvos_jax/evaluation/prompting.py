"""Turns a video's queries into what a method is given."""

import dataclasses
from collections.abc import Hashable, Sequence

import numpy as np

from rvos_jax.datasets.records import VideoRecord
from rvos_jax.errors import InputError
from rvos_jax.evaluation.plan import Query, VideoPlan
from rvos_jax.evaluation.protocols import MARK_PROMPTS
from rvos_jax.masks import stack_masks
from rvos_jax.prompts import Oracle, Prompt


def make_prompts(
  video: VideoPlan, kind: str
) -> tuple[Sequence[Prompt], dict[Query, int]]:
  """Returns the distinct prompts, and the position of each query's.

  `kind` is one of `protocols.PROMPTS`.
  """
  prompts: dict[Hashable, Prompt] = {}
  positions = {}
  for query in video.queries:
    key = (
      None if kind in MARK_PROMPTS else query.sentence,
      None if kind == "sentence" else query.object_ids,
    )
    if key not in prompts:
      prompts[key] = _prompt(video.record, query, kind)
    positions[query] = list(prompts).index(key)
  return list(prompts.values()), positions


def _prompt(record: VideoRecord, query: Query, kind: str) -> Prompt:
  if kind in MARK_PROMPTS:
    return _true_mark(record, query, kind)
  if query.sentence is None:
    raise InputError(f"{record.name} has no sentence for object {query.id}")
  match kind:
    case "mask+sentence":
      mask = _true_mark(record, query, "mask")
      return dataclasses.replace(mask, sentence=query.sentence)
    case "oracle-identity":
      oracle = Oracle("identity", _true_boxes(record, [query.object_ids]))
    case "oracle-boxes":
      ids = record.annotations.object_ids if record.annotations else ()
      oracle = Oracle("boxes", _true_boxes(record, [(k,) for k in ids]))
    case _:
      # A benchmark promises that the object is there.
      return Prompt(query.sentence, assume_present=True)
  return Prompt(query.sentence, oracle=oracle)


def _true_mark(record: VideoRecord, query: Query, kind: str) -> Prompt:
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


def _true_boxes(
  record: VideoRecord, targets: Sequence[tuple[int, ...]]
) -> np.ndarray:
  """[frames, targets, 4]; zeros where one is unseen or not annotated."""
  boxes = np.zeros((len(record.frame_names), len(targets), 4), np.float32)
  if annotations := record.annotations:
    for frame, truth in zip(
      annotations.frames, annotations.read(), strict=True
    ):
      for slot, object_ids in enumerate(targets):
        if (target := truth.target(object_ids)) and target.box:
          boxes[frame, slot] = target.box
  return boxes
