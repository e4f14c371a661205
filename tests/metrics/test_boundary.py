import numpy as np
import pytest
from scipy import ndimage

from rvos_jax.masks import Mask
from rvos_jax.metrics.boundary import boundary_f
from tests.metrics.shapes import random_pair


def outline(mask):
  differs = np.zeros_like(mask)
  differs[:, :-1] |= mask[:, :-1] != mask[:, 1:]
  differs[:-1] |= mask[:-1] != mask[1:]
  differs[:-1, :-1] |= mask[:-1, :-1] != mask[1:, 1:]
  return differs


def f_by_distances(a, b):
  radius = np.ceil(0.008 * np.hypot(*a.shape))
  a, b = outline(a), outline(b)
  if not (a.any() and b.any()):
    return float(a.any() == b.any())
  precision = (ndimage.distance_transform_edt(~b)[a] <= radius).mean()
  recall = (ndimage.distance_transform_edt(~a)[b] <= radius).mean()
  return 2 * precision * recall / (precision + recall) if recall else 0


def f_of(a, b):
  return boundary_f(Mask.trimmed(a), Mask.trimmed(b), *a.shape)


@pytest.mark.parametrize(("largest", "cases"), [(4, 100), (60, 300), (900, 25)])
def test_equals_the_definition(largest, cases):
  for seed in range(cases):
    a, b = random_pair(seed, largest)
    assert f_of(a, b) == pytest.approx(f_by_distances(a, b)), seed


@pytest.mark.parametrize(("shift", "perfect"), [(36, True), (37, False)])
def test_a_4k_frame_forgives_36_pixels(shift, perfect):
  square = np.ones((200, 200), bool)
  moved = Mask(square, 500 + shift, 500)
  assert (boundary_f(Mask(square, 500, 500), moved, 2160, 3840) == 1) == perfect
