import numpy as np
import pytest

from rvos_jax.masks import Mask, merge_masks, stack_masks


def random_masks(seed):
  rng = np.random.default_rng(seed)
  return rng.random((4, 9, 13)) < np.array([0, 0.02, 0.1, 0.6])[:, None, None]


@pytest.mark.parametrize("seed", range(10))
def test_trimming_and_packing_lose_nothing(seed):
  planes = random_masks(seed)
  masks = [Mask.unpack(Mask.trimmed(plane).pack()) for plane in planes]
  np.testing.assert_array_equal(stack_masks(masks, 9, 13), planes)
  union = stack_masks([Mask.union(masks)], 9, 13)[0]
  np.testing.assert_array_equal(union, planes.any(axis=0))


def test_a_box_has_exclusive_far_edges():
  plane = np.zeros((9, 13), bool)
  assert Mask.trimmed(plane).box is None
  plane[2:5, 7:13] = True
  assert Mask.trimmed(plane).box == (7, 2, 13, 5)


def test_the_smaller_then_the_earlier_mask_wins_an_overlap():
  rows = [[1, 1, 1, 0], [0, 1, 0, 0], [1, 1, 1, 0]]
  masks = [Mask.trimmed(np.array([row], bool)) for row in rows]
  assert merge_masks(masks, 1, 4).tolist() == [[1, 2, 1, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_masks_with_confidences_merge_pixel_by_pixel(seed):
  rng = np.random.default_rng(seed)
  levels = np.broadcast_to(
    np.array([-3, -1, 0.5, 2, 7])[:, None, None], (5, 9, 13)
  )
  logits = rng.permuted(levels, axis=0)[:3]
  masks = [Mask.unpack(Mask.from_logits(plane).pack()) for plane in logits]
  expected = np.where(logits.max(axis=0) > 0, logits.argmax(axis=0) + 1, 0)
  np.testing.assert_array_equal(merge_masks(masks, 9, 13), expected)
