import itertools

import numpy as np
import pytest

from rvos_jax.metrics import statistics
from rvos_jax.metrics.region import Overlap


def test_recall_counts_frames_strictly_above_half():
  mean, recall, _ = statistics.over_time([0.5, 0.6, 0.1, 1.0])
  assert (mean, recall) == pytest.approx((0.55, 0.5))


@pytest.mark.parametrize("frames", [*range(1, 14), 255, 300])
def test_decay_follows_the_toolkits_quarters(frames):
  values = np.random.default_rng(frames).random(frames)
  edges = np.floor(np.linspace(0, frames - 1, 5) + 0.5).astype(int)
  expected = values[: edges[1] + 1].mean() - values[edges[3] :].mean()
  assert statistics.over_time(values).decay == pytest.approx(expected)


def test_sample_statistics_worked_by_hand():
  samples = [Overlap(1, 2), Overlap(70, 100), Overlap(0, 8), Overlap(0, 0)]
  assert statistics.sample_statistics(samples) == pytest.approx(
    {
      "overall_iou": 71 / 110,
      "mean_iou": (0.5 + 0.7 + 0 + 1) / 4,
      "precision_at_50": 3 / 4,
      "precision_at_60": 2 / 4,
      "precision_at_70": 2 / 4,
      "precision_at_80": 1 / 4,
      "precision_at_90": 1 / 4,
      "map": (1 + 5 + 0 + 10) / 40,
    }
  )


def test_auc_counts_thresholds_strictly_below_the_iou():
  assert statistics.success_auc([0, 0.15, 0.52, 1]) == pytest.approx(
    (0 + 3 + 11 + 20) / (4 * 21)
  )


def test_best_match_beats_every_other_assignment():
  for seed in range(20):
    scores = np.random.default_rng(seed).random((3, 4))
    best = max(
      itertools.permutations(range(4), 3),
      key=lambda columns, scores=scores: scores[range(3), columns].sum(),
    )
    assert statistics.best_match(scores) == list(best)
