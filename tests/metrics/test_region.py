import numpy as np

from rvos_jax.masks import Mask, stack_masks
from rvos_jax.metrics.region import Overlap, box_overlap, mask_overlap, without
from tests.metrics.shapes import random_pair


def filled_box(mask):
  """True between the first and last set pixel along both axes."""
  spans = [
    np.maximum.accumulate(line) & np.maximum.accumulate(line[::-1])[::-1]
    for line in (mask.any(axis=1), mask.any(axis=0))
  ]
  return np.outer(*spans)


def test_overlaps_equal_counts_over_the_whole_frame():
  for seed in range(300):
    a, b = random_pair(seed)
    masks = Mask.trimmed(a), Mask.trimmed(b)
    assert mask_overlap(*masks) == ((a & b).sum(), (a | b).sum())
    a, b = filled_box(a), filled_box(b)
    assert box_overlap(*masks) == ((a & b).sum(), (a | b).sum())


def test_without_removes_exactly_the_void():
  for seed in range(300):
    mask, void = random_pair(seed)
    rest = without(Mask.trimmed(mask), Mask.trimmed(void))
    assert (stack_masks([rest], *mask.shape)[0] == mask & ~void).all()


def test_two_empty_masks_agree():
  assert mask_overlap(Mask.empty(), Mask.empty()).iou == 1
  assert Overlap(0, 5).iou == 0
