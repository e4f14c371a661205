"""The real models on scenes whose true masks are known."""

import numpy as np

from rvos_jax import Prompt
from rvos_jax.masks import stack_masks
from tests.pasting import overlap, paste


def scene(first_frame, name, height, places):
  """Pastes a video's object on another's frame."""
  frames = np.stack([first_frame("boat")[0]] * len(places))
  return frames, paste(frames, *first_frame(name), height, places)


def test_an_object_may_come_late_leave_and_return_elsewhere(
  real_segmenter, first_frame
):
  places = [None, None, (30, 380), (45, 380), None, None, (700, 40), (690, 40)]
  frames, truth = scene(first_frame, "bear", 80, places)
  result = real_segmenter.segment(frames, "the bear")
  assert result.objects[0].visible.tolist() == [bool(place) for place in places]
  assert overlap(result.masks[:, 0], truth).min() > 0.85


def test_an_object_that_outruns_its_window_loses_no_frame(
  real_segmenter, first_frame
):
  places = [(30, 380), (140, 380), (700, 380), (560, 40)]
  frames, truth = scene(first_frame, "bear", 80, places)
  result = real_segmenter.segment(frames, Prompt(mask=truth[0]))
  assert overlap(result.masks[:, 0], truth).min() > 0.85


def test_a_sentence_decides_how_much_a_click_means(real_segmenter, first_frame):
  image, mask = first_frame("hike")
  (truth,) = stack_masks([mask], *image.shape[:2])
  rows, columns = np.nonzero(truth)
  click = columns[len(rows) // 4], rows[len(rows) // 4]
  masks = real_segmenter.segment(
    image,
    [Prompt(text, clicks=[click]) for text in ("the man", "the backpack")],
  ).masks[0]
  assert overlap(masks[0], truth) > 0.7
  assert 0 < masks[1].sum() < truth.sum() / 2
