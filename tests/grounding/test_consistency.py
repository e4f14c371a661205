import itertools

import jax
import numpy as np
import pytest

from rvos_jax import temporal_consistency
from rvos_jax.grounding import consistency


def random_proposals(seed, shape):
  rng = np.random.default_rng(seed)
  corners = rng.uniform(0, 50, (*shape, 2))
  sides = rng.uniform(1, 60, (*shape, 2))
  boxes = np.concatenate([corners, corners + sides], axis=-1)
  return boxes, rng.random(shape), rng.random(shape), rng.random(shape) < 0.8


def brute_force(boxes, scores, objectness, valid, times, horizon=np.inf):
  result = np.zeros(scores.shape)
  slots = [tuple(slot) for slot in np.argwhere(valid)]
  for i, j in itertools.product(slots, slots):
    gap = abs(times[i[0]] - times[j[0]])
    if 0 < gap <= horizon:
      a, b = boxes[i], boxes[j]
      sides = np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])
      shared = sides.clip(0).prod()
      union = (a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared
      result[i] += scores[i] * shared / union * objectness[j] * scores[j] / gap
  return result


@pytest.mark.parametrize("seed", range(5))
def test_it_is_the_papers_formula(seed):
  proposals = random_proposals(seed, (7, 4))
  expected = brute_force(*proposals, range(7))
  np.testing.assert_allclose(temporal_consistency(*proposals), expected, 1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_times_may_be_uneven_unordered_and_repeated(seed):
  proposals = random_proposals(seed, (7, 4))
  times = np.random.default_rng(seed).integers(0, 12, 7) / 4
  np.testing.assert_allclose(
    temporal_consistency(*proposals, times=times, horizon=1.0),
    brute_force(*proposals, times, horizon=1.0),
    1e-4,
  )


def test_sentences_share_their_videos_boxes():
  boxes, _, objectness, valid = random_proposals(0, (2, 1, 5, 3))
  scores = np.random.default_rng(1).random((2, 4, 5, 3))
  result = temporal_consistency(boxes, scores, objectness, valid)
  for v, s in np.ndindex(2, 4):
    own = boxes[v, 0], scores[v, s], objectness[v, 0], valid[v, 0]
    np.testing.assert_allclose(result[v, s], brute_force(*own, range(5)), 1e-4)


def test_padding_may_hold_anything():
  boxes, scores, objectness, valid = random_proposals(0, (7, 4))
  expected = temporal_consistency(boxes, scores, objectness, valid)
  boxes[~valid], scores[~valid], objectness[~valid] = np.nan, np.inf, np.nan
  result = temporal_consistency(boxes, scores, objectness, valid)
  np.testing.assert_array_equal(result, expected)


def test_one_frame_and_boxes_without_area_score_zero():
  assert not temporal_consistency(*random_proposals(0, (1, 4))).any()
  boxes, *rest = random_proposals(0, (7, 4))
  assert (temporal_consistency(boxes * 0, *rest) == 0).all()


def test_memory_is_linear_in_the_length():
  def scratch_bytes(frames):
    shapes = jax.eval_shape(lambda: random_proposals(0, (frames, 50)))
    compiled = temporal_consistency.lower(*shapes).compile()
    return compiled.memory_analysis().temp_size_in_bytes

  assert scratch_bytes(2000) < 11 * scratch_bytes(200)


def test_blocks_of_frames_leave_no_seams(monkeypatch):
  monkeypatch.setattr(consistency, "_CPU_PAIRS", 30)  # 3 + 3 + 3 + 2 frames
  proposals = random_proposals(0, (11, 3))
  times = np.random.default_rng(0).integers(0, 12, (2, 11))
  result = temporal_consistency(*proposals, times=times, horizon=4)
  for row, each in zip(result, times, strict=True):
    np.testing.assert_allclose(row, brute_force(*proposals, each, 4), 1e-4)
