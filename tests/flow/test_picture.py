import itertools

import numpy as np

from rvos_jax.flow import flow_of_every_frame, flow_picture
from rvos_jax.video import open_video


def middlebury(flow):
  """Baker et al.'s colour code, one pixel at a time."""
  corners = [(1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 0, 1)]
  arcs = itertools.pairwise([*corners, corners[0]])
  wheel = np.vstack(
    [
      np.linspace(start, end, hues, endpoint=False)
      for (start, end), hues in zip(arcs, (15, 6, 4, 11, 13, 6), strict=True)
    ]
  )
  picture = np.zeros((*flow.shape[:2], 3))
  peak = np.linalg.norm(flow, axis=-1).max()
  for pixel in np.ndindex(flow.shape[:2]):
    u, v = flow[pixel] / peak
    hue, rest = divmod((np.arctan2(-v, -u) / np.pi + 1) / 2 * 54, 1)
    colour = (1 - rest) * wheel[int(hue)] + rest * wheel[(int(hue) + 1) % 55]
    picture[pixel] = 255 * (1 - np.hypot(u, v) * (1 - colour))
  return picture


def test_colours_are_middleburys():
  flow = np.random.default_rng(0).normal(0, 5, (20, 30, 2)).astype(np.float32)
  picture = flow_picture(flow)
  assert picture.dtype == np.uint8
  np.testing.assert_allclose(picture, middlebury(flow), atol=0.51)


def test_rightwards_is_red_whatever_the_sign_of_zero():
  flow = np.array([[[4, 0.0], [4, -0.0], [0, 0]]], np.float32)
  assert flow_picture(flow).tolist() == [[[255, 0, 0], [255, 0, 0], [255] * 3]]


def test_a_motionless_frame_is_all_but_white():
  noise = np.random.default_rng(0).normal(0, 0.01, (20, 30, 2))
  assert flow_picture(noise.astype(np.float32)).min() > 240
  assert flow_picture(np.zeros((2, 2, 2), np.float32)).min() == 255


def test_the_last_frame_repeats_and_a_picture_rests():
  frames = np.zeros((3, 4, 6, 3), np.uint8)
  assert list(flow_of_every_frame(open_video(frames), "ab")) == list("abb")
  (flow,) = flow_of_every_frame(open_video(frames[:1]), [])
  np.testing.assert_array_equal(flow, np.zeros((4, 6, 2)))
