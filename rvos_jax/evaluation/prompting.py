"""Turns a video's queries into what a method is given."""

from collections.abc import Hashable, Sequence

from rvos_jax.datasets.records import VideoRecord
from rvos_jax.errors import InputError
from rvos_jax.evaluation.plan import Query, VideoPlan
from rvos_jax.masks import stack_masks
from rvos_jax.prompts import Prompt


def make_prompts(
  video: VideoPlan, kind: str
) -> tuple[Sequence[str | Prompt], dict[Query, int]]:
  """Returns the distinct prompts, and the position of each query's.

  `kind` is one of `protocols.PROMPTS`.
  """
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
