import json

import cv2
import numpy as np
import pytest

from rvos_jax.flow import (
  Dis,
  FlowPair,
  motion_magnitude,
  stream_motion,
  warp_mask,
)
from rvos_jax.video import open_video


def texture(height, width, seed=0):
  cells = np.random.default_rng(seed).integers(0, 256, (24, 24, 3), np.uint8)
  return cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)


def test_magnitude_follows_the_formula():
  flows = np.random.default_rng(0).normal(5, 3, (2, 5, 7, 2)).astype("f4")
  lengths = np.zeros((5, 7))
  for flow in flows:
    median = [sorted(flow[..., axis].flat)[17] for axis in (0, 1)]
    for place in np.ndindex(5, 7):
      lengths[place] += np.hypot(*(flow[place] - median)) / 2
  expected = lengths / lengths.max() * 255
  np.testing.assert_allclose(motion_magnitude(flows), expected, atol=0.51)


def test_a_panning_camera_and_faint_noise_stay_dark():
  flow = np.random.default_rng(0).normal(9, 0.01, (8, 8, 2)).astype("f4")
  assert motion_magnitude([flow]).max() < 16


@pytest.mark.parametrize("frames", [1, 3])
def test_a_picture_and_a_motionless_clip_are_black(frames):
  video = open_video(np.stack([texture(80, 96)] * frames))
  motions = list(stream_motion(video, Dis()))
  assert [motion.index for motion in motions] == list(range(frames))
  assert motions[0].backward is None
  assert all(motion.magnitude.shape == (80, 96) for motion in motions)
  assert not any(motion.magnitude.any() for motion in motions)


def test_each_frame_gets_its_own_two_flows_and_no_more_are_held():
  made = []

  class Marks:
    def flows(self, video):
      for step in range(len(video) - 1):
        made.append(step)
        forward, backward = np.zeros((2, 4, 8, 2), np.float32)
        forward[0, step] = backward[1, step] = 3
        yield FlowPair(forward, backward)

  frames = np.arange(3, dtype=np.uint8).repeat(96).reshape(3, 4, 8, 3)
  expected = [[[0, 0]], [[0, 1], [1, 0]], [[1, 1]]]
  for motion in stream_motion(open_video(frames), Marks()):
    assert len(made) <= motion.index + 1
    assert (motion.image == motion.index).all()
    assert np.argwhere(motion.magnitude).tolist() == expected[motion.index]
    assert motion.index == 0 or motion.backward[1, motion.index - 1, 0] == 3


@pytest.mark.parametrize(("height", "width"), [(120, 160), (900, 1800)])
def test_dis_finds_a_shift_in_pixels_of_the_frame(height, width):
  picture, shift = texture(height, width), np.array([width, -height]) // 40
  video = open_video(np.stack([picture, np.roll(picture, shift, (1, 0))]))
  ((forward, backward),) = Dis().flows(video)
  assert (forward.shape, forward.dtype) == ((height, width, 2), np.float32)
  np.testing.assert_allclose(np.median(forward, (0, 1)), shift, atol=0.3)
  np.testing.assert_allclose(np.median(backward, (0, 1)), -shift, atol=0.3)
  json.dumps(Dis().settings)


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (9, 3000), (2000, 17)])
def test_dis_takes_any_size(shape):
  video = open_video(np.stack([texture(*shape, seed) for seed in (0, 1)]))
  _, last = stream_motion(video, Dis())
  assert last.magnitude.shape == shape
  assert np.isfinite(last.backward).all()


def test_a_moving_object_is_bright_and_its_mask_follows_it():
  frames = np.stack([texture(160, 240)] * 3)
  masks = np.zeros((3, 160, 240), bool)
  for index in range(3):
    region = np.s_[index, 50:110, 60 + 5 * index : 120 + 5 * index]
    frames[region], masks[region] = texture(60, 60, seed=1), True
  _, middle, _ = stream_motion(open_video(frames), Dis())
  assert middle.magnitude[masks[1]].mean() > 180
  assert middle.magnitude[~masks[1]].mean() < 20
  wrong = warp_mask(masks[0], middle.backward) ^ masks[1]
  assert wrong.sum() < 0.6 * (masks[0] ^ masks[1]).sum()


@pytest.mark.parametrize("seed", range(5))
def test_warping_matches_a_loop(seed):
  rng = np.random.default_rng(seed)
  mask = rng.random((6, 9)) < 0.6
  steps = rng.integers(-4, 5, (6, 9, 2))
  backward = (steps + rng.uniform(-0.4, 0.4, steps.shape)).astype("f4")
  expected = np.zeros_like(mask)
  for row, column in np.ndindex(6, 9):
    x, y = steps[row, column] + (column, row)
    expected[row, column] = 0 <= x < 9 and 0 <= y < 6 and mask[y, x]
  np.testing.assert_array_equal(warp_mask(mask, backward), expected)
