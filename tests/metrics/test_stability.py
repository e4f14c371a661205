import itertools
import math

import cv2
import numpy as np
import pytest

from rvos_jax.masks import Mask
from rvos_jax.metrics import stability


def polygon(corners, scale=1):
  pixels = np.zeros((100 * scale, 100 * scale), np.uint8)
  cv2.fillPoly(pixels, [np.array(corners) * scale], 1)
  return Mask.trimmed(pixels > 0)


ARROW = [(5, 40), (50, 45), (45, 10), (95, 55), (40, 90), (52, 62), (8, 70)]
BENT_ARROW = [(5, 25), *ARROW[1:-1], (8, 55)]
TRIANGLE = [(5, 5), (95, 20), (20, 45)]


def instability(*masks):
  measure = stability.Instability()
  for mask in masks:
    measure.add(mask)
  return measure.mean


def test_shape_contexts_equal_counting_point_by_point():
  points = np.random.default_rng(0).random((12, 2)) * 100
  pairs = list(itertools.product(points, points))
  unit = np.mean([math.dist(p, q) for p, q in pairs])
  expected = np.zeros((len(points), 5, 12))
  for counts, p in zip(expected, points, strict=True):
    for q in points:
      ring = sum(math.dist(p, q) / unit >= 2.0**k for k in range(-3, 2))
      angle = math.atan2(*(q - p)[::-1]) % math.tau
      if ring < 5:
        counts[4 - ring, int(angle / math.tau * 12)] += 1
    counts /= counts.sum()
  np.testing.assert_allclose(
    stability.shape_contexts(points), expected.reshape(-1, 60), atol=1e-6
  )


def test_chi_squared_equals_its_formula():
  rng = np.random.default_rng(0)
  counts = (rng.poisson(0.3, (70, 60)) + np.eye(70, 60)).astype(np.float32)
  g, h = np.split(counts / counts.sum(axis=1, keepdims=True), [37])
  expected = ((g[:, None] - h) ** 2 / (g[:, None] + h + 1e-30)).sum(axis=2) / 2
  np.testing.assert_allclose(stability.chi_squared(g, h), expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_the_path_is_monotone_and_cheapest(seed):
  rng = np.random.default_rng(seed)
  costs = rng.random(rng.integers(1, 15, size=2), np.float32)
  totals = {(-1, -1): 0}
  for i, j in np.ndindex(costs.shape):
    before = (i - 1, j - 1), (i - 1, j), (i, j - 1)
    totals[i, j] = costs[i, j] + min(totals.get(k, np.inf) for k in before)
  path = stability.cheapest_path(costs)
  assert path[:, [0, -1]].T.tolist() == [[0, 0], [i, j]]
  assert set(map(tuple, np.diff(path).T)) <= {(0, 1), (1, 0), (1, 1)}
  assert costs[*path].sum() == pytest.approx(totals[i, j], abs=1e-4)


def test_each_point_keeps_only_its_cheapest_match():
  costs = np.array([[0.1, 0.3, 9], [9, 9, 0.2]], np.float32)
  assert stability.matching_cost(costs) == pytest.approx(0.15)


def test_contour_points_run_along_the_pixel_edges_three_apart():
  points = stability.contour_points(Mask(np.ones((30, 60), bool)))
  assert len(points) == 2 * (30 + 60) / 3
  assert points.min(axis=0).tolist() == [0, 0]
  assert points.max(axis=0).tolist() == [60, 30]


def test_grows_with_the_change_of_shape_and_ignores_motion():
  arrow = polygon(ARROW)
  moved = instability(arrow, Mask(arrow.pixels, 300, 200))
  scaled = instability(polygon(ARROW, 3), polygon(ARROW, 4))
  bent = instability(arrow, polygon(BENT_ARROW))
  assert moved == pytest.approx(0, abs=1e-5)
  assert moved < scaled < bent < instability(arrow, polygon(TRIANGLE))


def test_pairs_with_an_empty_mask_are_skipped():
  arrow, triangle, empty = polygon(ARROW), polygon(TRIANGLE), Mask.empty()
  assert instability(arrow, empty, triangle) is None
  assert instability(arrow, triangle, empty, arrow) == instability(
    arrow, triangle
  )


def test_specks_and_noise_can_be_scored():
  speck = Mask(np.ones((1, 1), bool))
  noise = Mask.trimmed(np.random.default_rng(0).random((480, 854)) < 0.42)
  assert instability(speck, speck) == 0
  assert len(stability.contour_points(noise)) <= 4096
  assert 0 < instability(speck, polygon(ARROW)) <= 5
