"""The real models on scenes whose true masks are known."""

import cv2
import numpy as np
import pytest

from rvos_jax import Prompt, Segmenter
from rvos_jax.datasets import load_benchmark
from rvos_jax.masks import stack_masks


@pytest.fixture(scope="module")
def segmenter(real_data):
  return Segmenter()


@pytest.fixture(scope="module")
def first_frame(real_data):
  benchmark = load_benchmark("davis2016", real_data / "davis2016")

  def read(name):
    record = benchmark.read_video(name)
    (image,) = record.open_video().read([0])
    return image, record.annotations.read_frame(0).masks[1]

  return read


def scene(first_frame, name, height, places):
  """Pastes a video's object on another's frame, at each place but None."""
  (image, mask), (background, _) = first_frame(name), first_frame("boat")
  scale = height / len(mask.pixels)
  cut_out = np.dstack([image[mask.region], mask.pixels * np.uint8(255)])
  cut_out = cv2.resize(
    cut_out, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
  )
  inside = cut_out[..., 3] > 127
  frames = np.stack([background] * len(places))
  truth = np.zeros(frames.shape[:3], bool)
  for frame, true, place in zip(frames, truth, places, strict=True):
    if place:
      x, y = place
      true[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
      frame[true] = cut_out[inside][:, :3]
  return frames, truth


def overlap(a, b):
  return ((a & b).sum(axis=(-2, -1)) + 1) / ((a | b).sum(axis=(-2, -1)) + 1)


def test_an_object_may_come_late_leave_and_return_elsewhere(
  segmenter, first_frame
):
  places = [None, None, (30, 380), (45, 380), None, None, (700, 40), (690, 40)]
  frames, truth = scene(first_frame, "bear", 80, places)
  result = segmenter.segment(frames, "the bear")
  assert result.objects[0].visible.tolist() == [bool(place) for place in places]
  assert overlap(result.masks[:, 0], truth).min() > 0.85


def test_an_object_that_outruns_its_window_loses_no_frame(
  segmenter, first_frame
):
  places = [(30, 380), (140, 380), (700, 380), (560, 40)]
  frames, truth = scene(first_frame, "bear", 80, places)
  result = segmenter.segment(frames, Prompt(mask=truth[0]))
  assert overlap(result.masks[:, 0], truth).min() > 0.85


def test_a_sentence_decides_how_much_a_click_means(segmenter, first_frame):
  image, mask = first_frame("hike")
  (truth,) = stack_masks([mask], *image.shape[:2])
  rows, columns = np.nonzero(truth)
  click = columns[len(rows) // 4], rows[len(rows) // 4]
  masks = segmenter.segment(
    image,
    [Prompt(text, clicks=[click]) for text in ("the man", "the backpack")],
  ).masks[0]
  assert overlap(masks[0], truth) > 0.7
  assert 0 < masks[1].sum() < truth.sum() / 2
