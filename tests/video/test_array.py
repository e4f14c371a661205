import jax.numpy as jnp
import numpy as np
import pytest

from rvos_jax.errors import InputError
from rvos_jax.video import open_video
from tests.video.clips import numbered


@pytest.mark.parametrize("convert", [np.asarray, jnp.asarray, list])
def test_arrays(convert):
  frames = numbered(4)
  video = open_video(convert(frames))
  assert (len(video), video.height, video.width) == (4, 48, 64)
  assert video.source is None
  assert open_video(video) is video
  np.testing.assert_array_equal(list(video.read([3, 1])), frames[[3, 1]])


def test_a_single_frame_is_read_as_a_copy():
  frame = numbered(1)[0]
  (read,) = open_video(frame).read()
  np.testing.assert_array_equal(read, frame)
  assert not np.shares_memory(read, frame)


@pytest.mark.parametrize(
  "source",
  [
    np.zeros((2, 8, 8, 3), np.float32),
    np.zeros((2, 3, 8, 8), np.uint8),
    np.zeros((0, 8, 8, 3), np.uint8),
    np.zeros((8, 3), np.uint8),
    [np.zeros((8, 8, 3), np.uint8), np.zeros((9, 8, 3), np.uint8)],
    None,
  ],
)
def test_bad_arrays(source):
  with pytest.raises(InputError):
    open_video(source)


@pytest.mark.parametrize("index", [-1, 4])
def test_indices_out_of_range(index):
  with pytest.raises(IndexError, match="4 frames"):
    open_video(numbered(4)).read([0, index])
