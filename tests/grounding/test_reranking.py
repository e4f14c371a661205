import itertools

import numpy as np
import pytest

from rvos_jax import temporal_consistency
from rvos_jax.grounding.proposals import Proposals
from rvos_jax.grounding.reranking import rerank
from rvos_jax.grounding.survey import key_frames

STILL = (0.0, 0.8, 0.1, 0.9)


def proposals(*tracks):
  """Each track is a box and a score for every frame."""
  frames = list(zip(*tracks, strict=True))
  boxes = np.array([[box for box, _ in frame] for frame in frames], "f4")
  scores = np.array([[score for _, score in frame] for frame in frames], "f4")
  return Proposals(boxes, scores, np.ones_like(scores))


def best(found):
  """The frame, slot and score of the best proposal after re-ranking."""
  scores = rerank(found, horizon=4)
  return *np.unravel_index(scores.argmax(), scores.shape), scores.max()


def hopping(frame):
  return frame / 8, 0.0, frame / 8 + 0.1, 0.1


def test_one_frame_takes_its_best_box():
  _, slot, score = best(proposals([(STILL, 0.2)], [(hopping(0), 0.3)]))
  assert slot == 1
  assert score > 0


def test_a_steady_match_beats_a_passing_better_one():
  flash = [(hopping(0), 0.4 * (frame == 3)) for frame in range(8)]
  _, slot, score = best(proposals(flash, [(STILL, 0.3)] * 8))
  assert (slot, score) == (1, pytest.approx(0.3))


def test_a_fast_object_beats_a_poorer_match_that_stands_still():
  fast = [(hopping(frame), 0.4) for frame in range(8)]
  assert best(proposals([(STILL, 0.2)] * 8, fast))[1] == 1


def test_near_copies_do_not_lift_a_poor_match_past_a_good_one():
  fast = [(hopping(frame), 0.7) for frame in range(8)]
  copies = [[(STILL, score)] * 8 for score in (0.3, 0.25, 0.25, 0.25, 0.25)]
  assert best(proposals(*copies, fast))[1] == len(copies)


def test_an_object_that_comes_late_is_best_where_it_is():
  late = [(STILL, 0.5 if frame >= 37 else 0.01) for frame in range(40)]
  assert best(proposals(late))[0] >= 37


def test_chunks_give_what_one_pass_gives():
  rng = np.random.default_rng(0)
  corners = rng.random((53, 3, 2), "f4") / 2
  boxes = np.concatenate([corners, corners + 0.4], axis=-1)
  scores, objectness = rng.random((2, 53, 3), "f4")
  whole = temporal_consistency(
    boxes, scores, objectness, scores >= 0, horizon=4
  )
  gaps = np.abs(np.subtract.outer(range(53), range(53)))
  weight = np.where((gaps > 0) & (gaps <= 4), 1 / gaps.clip(1), 0).sum(axis=1)
  support = np.minimum(whole / weight[:, None], 2 * scores**2)
  expected = np.sqrt((scores**2 / 2 + support) / 1.5)
  reranked = rerank(Proposals(boxes, scores, objectness), horizon=4)
  np.testing.assert_allclose(reranked, expected, 1e-5)


@pytest.mark.parametrize("length", [1, 2, 8, 9, 96, 5000])
def test_key_frames_span_the_video_without_long_gaps(length):
  frames = key_frames(length)
  assert (frames[0], frames[-1]) == (0, length - 1)
  assert all(0 < b - a <= 12 for a, b in itertools.pairwise(frames))
