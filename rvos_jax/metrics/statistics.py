"""The figures that papers report, from the scores of single frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from rvos_jax.metrics.region import Overlap


class OverTime(NamedTuple):
  """DAVIS's three statistics of J or F for one object."""

  mean: float
  recall: float  # the share of frames above 0.5
  decay: float  # the first quarter's mean minus the last quarter's


def over_time(per_frame: Sequence[float]) -> OverTime:
  values = np.array(per_frame)
  # The quarters share their end frames, whose positions are rounded half up.
  last = len(values) - 1
  early, late = values[: (last + 2) // 4 + 1], values[(3 * last + 2) // 4 :]
  return OverTime(
    float(values.mean()),
    float((values > 0.5).mean()),
    float(early.mean() - late.mean()),
  )


def sample_statistics(samples: Sequence[Overlap]) -> dict[str, float]:
  """Returns the measures of A2D and J-HMDB over (sentence, frame) samples.

  Precision@K is the share of samples with an IoU of at least K. `map` is its
  mean over K = 0.5, 0.55, ..., 0.95, as Zhao et al. (2022) define it. Unlike
  COCO's average precision, it uses no confidences.
  """
  ious = np.array([sample.iou for sample in samples])
  precision = {
    percent: float((ious >= percent / 100).mean())
    for percent in range(50, 100, 5)
  }
  return {
    "overall_iou": Overlap(*np.sum(samples, axis=0).tolist()).iou,
    "mean_iou": float(ious.mean()),
    **{f"precision_at_{k}": precision[k] for k in range(50, 100, 10)},
    "map": float(np.mean(list(precision.values()))),
  }


def success_auc(box_ious: Sequence[float]) -> float:
  """Returns the share of IoUs above τ, averaged over τ = 0, 0.05, ..., 1."""
  return float(np.greater.outer(box_ious, np.arange(21) / 20).mean())


def best_match(scores: Float[np.ndarray, "truths predictions"]) -> list[int]:
  """Gives each truth its own prediction, so that the total score is highest.

  There must be at least as many predictions as truths.
  """
  # Only DAVIS 2017 needs SciPy, whose import takes as long as 100 frames.
  from scipy.optimize import linear_sum_assignment

  return linear_sum_assignment(scores, maximize=True)[1].tolist()
