"""Averages the scores of queries into the figures of a results table."""

import statistics
from collections.abc import Iterable, Mapping, Sequence

from rvos_jax.evaluation.scoring import QueryScore
from rvos_jax.metrics.statistics import (
  over_time,
  sample_statistics,
  success_auc,
)

Figures = dict[str, float]


def query_figures(score: QueryScore, *, boxes_only: bool = False) -> Figures:
  """The figures that are taken for each query, and then averaged."""
  box_ious = [frame.box_iou for frame in score.frames]
  boxes = {"box_miou": statistics.fmean(box_ious), "auc": success_auc(box_ious)}
  if boxes_only:
    return boxes
  j = over_time([frame.overlap.iou for frame in score.frames])
  f = over_time([frame.f for frame in score.frames])
  return {
    "jf_mean": (j.mean + f.mean) / 2,
    **{f"j_{name}": value for name, value in j._asdict().items()},
    **{f"f_{name}": value for name, value in f._asdict().items()},
    **({} if score.t is None else {"t_mean": score.t}),
    **boxes,
  }


def summarise(
  strict: Sequence[QueryScore],
  best_match: Sequence[QueryScore] = (),
  *,
  boxes_only: bool,
) -> Figures:
  """Takes the figures of each sentence set, and averages those."""
  return _average(
    _set_figures(in_set(strict, name), in_set(best_match, name), boxes_only)
    for name in sorted({each.files.folder.sentence_set for each in strict})
  )


def in_set(scores: Iterable[QueryScore], name: str) -> list[QueryScore]:
  return [each for each in scores if each.files.folder.sentence_set == name]


def _set_figures(
  strict: Sequence[QueryScore],
  best_match: Sequence[QueryScore],
  boxes_only: bool,
) -> Figures:
  figures = _average(
    query_figures(score, boxes_only=boxes_only) for score in strict
  )
  if not boxes_only:
    samples = [frame.overlap for score in strict for frame in score.frames]
    figures |= sample_statistics(samples)
  matched = _average(map(query_figures, best_match))
  return figures | {
    f"best_match_{name}": value
    for name, value in matched.items()
    if name.startswith(("j", "f"))
  }


def _average(rows: Iterable[Mapping[str, float]]) -> Figures:
  """Averages each figure over the rows that have it."""
  columns: dict[str, list[float]] = {}
  for row in rows:
    for name, value in row.items():
      columns.setdefault(name, []).append(value)
  return {name: statistics.fmean(values) for name, values in columns.items()}
