"""The real models' choices, on scenes whose answer is known."""

import numpy as np

from rvos_jax.datasets import load_benchmark
from rvos_jax.metrics.region import mask_overlap
from tests.pasting import overlap, paste


def test_mirroring_swaps_left_and_right(real_segmenter, real_data):
  record = load_benchmark("davis2017", real_data / "stills").read_video(
    "hurdles"
  )
  (picture,) = record.open_video().read()
  left, middle, right = record.annotations.read_frame(0).masks.values()
  sentences = ["the left runner", "runner in the middle", "RIGHT RUNNER."]
  (frame,) = real_segmenter.stream(picture, sentences)
  for ours, true in zip(frame.object_masks, (left, middle, right), strict=True):
    assert mask_overlap(ours, true).iou > 0.6
  (everyone,) = real_segmenter.stream(picture, "the runners")
  assert len(everyone.track_masks[0]) == 3
  assert overlap(everyone.masks[0], frame.masks.any(axis=0)) > 0.9
  mirrored = real_segmenter.segment(picture[:, ::-1], sentences[::-1]).masks[0]
  assert overlap(mirrored[..., ::-1], frame.masks).min() > 0.6


def test_reversing_swaps_moving_left_and_right(real_segmenter, first_frame):
  bear, (background, _) = first_frame("bear"), first_frame("boat")
  frames = np.stack([background] * 4)
  leftwards = paste(frames, *bear, 90, [(500 - 16 * t, 20) for t in range(4)])
  rightwards = paste(frames, *bear, 90, [(200 + 16 * t, 380) for t in range(4)])
  sentence = "the bear moving left"
  forwards = real_segmenter.segment(frames, sentence).masks[:, 0]
  backwards = real_segmenter.segment(frames[::-1], sentence).masks[::-1, 0]
  assert overlap(forwards, leftwards).min() > 0.8
  assert overlap(backwards, rightwards).min() > 0.8


def test_another_animal_is_not_found(real_segmenter, first_frame):
  result = real_segmenter.segment(
    first_frame("elephant")[0], ["elephant", "a giraffe"]
  )
  assert [each.found for each in result.objects] == [True, False]
  assert not result.masks[:, 1].any()
