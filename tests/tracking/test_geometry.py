"""Windows, crops and the way back from logits to pixels."""

import jax
import numpy as np
import pytest
from PIL import Image

from rvos_jax.masks import Mask, stack_masks
from rvos_jax.presets import Window
from rvos_jax.tracking import window as windows
from rvos_jax.tracking.canvas import Canvas
from rvos_jax.tracking.drawing import draw_mask
from rvos_jax.tracking.spill import mask_stack
from rvos_jax.tracking.step import Sighting
from tests import reference

crop = jax.jit(Canvas.crop, static_argnames="size")


def random_box(rng):
  corners = np.sort(rng.random((2, 2)), axis=0)
  return corners.ravel().astype(np.float32)


@pytest.mark.parametrize("seed", range(8))
def test_a_crop_is_pillows(seed):
  rng = np.random.default_rng(seed)
  height, width = rng.integers(8, 65, 2)
  frame = rng.integers(0, 256, (height, width, 3), np.uint8)
  window = random_box(rng) if seed else windows.WHOLE_FRAME
  box = (window * np.tile((width, height), 2)).tolist()
  expected = Image.fromarray(frame).resize((24, 24), Image.BILINEAR, box)
  ours = crop(Canvas.of(frame, 64), window, size=24)
  np.testing.assert_allclose(ours, np.asarray(expected), atol=1.01)


def test_a_large_frame_is_squeezed_as_the_reference_does():
  frame = np.random.default_rng(0).integers(0, 256, (40, 150, 3), np.uint8)
  expected = reference.resize(frame.transpose(2, 0, 1), (64, 64))[0]
  ours = crop(Canvas.of(frame, 64), windows.WHOLE_FRAME, size=64)
  np.testing.assert_allclose(ours, expected.permute(1, 2, 0), atol=0.6)


@pytest.mark.parametrize("seed", range(20))
def test_a_window_holds_its_box_and_stays_in_the_frame(seed):
  rng = np.random.default_rng(seed)
  box, frame_size = random_box(rng), rng.uniform(16, 4000, 2)
  window = np.asarray(windows.around(box, frame_size, Window()))
  assert (window >= 0).all() and (window <= 1 + 1e-6).all()
  assert (window[:2] <= box[:2]).all() and (window[2:] >= box[2:] - 1e-6).all()


def test_only_the_windows_own_edges_cut_a_box():
  window = np.array([0, 0.2, 0.5, 0.8])
  assert not windows.cuts(window, np.array([0, 0.3, 0.4, 0.7]))
  assert windows.cuts(window, np.array([0.1, 0.3, 0.5, 0.7]))


@pytest.mark.parametrize("size", [(48, 85), (200, 120), (9, 7)])
def test_logits_are_upsampled_as_the_reference_does(size):
  logits = np.random.default_rng(0).normal(-1, 1, (16, 16)).astype(np.float32)
  logits[:4] = logits[:, -5:] = -5
  mask = draw_mask(Sighting(logits, windows.WHOLE_FRAME), *size)
  wrong = stack_masks([mask], *size)[0] != reference.to_mask(logits, *size)
  assert wrong.mean() < 1e-3


def test_a_mask_lands_where_its_window_is():
  logits = np.full((10, 10), -1, np.float32)
  logits[2:5, 6:] = 1
  window = np.array([0.5, 0.25, 0.75, 0.75], np.float32)
  assert draw_mask(Sighting(logits, window), 200, 400).box == (
    260,
    70,
    300,
    100,
  )


def test_the_stack_returns_masks_in_reverse():
  masks = [Mask.trimmed(np.eye(n, dtype=bool), left=n) for n in (3, 0, 50)]
  with mask_stack() as stack:
    for mask in masks:
      stack.push(mask)
    assert [stack.pop().box for _ in masks] == [m.box for m in masks[::-1]]


def test_a_window_grows_at_once_and_shrinks_slowly():
  small, large = np.array([0.3, 0.3, 0.7, 0.7]), np.array([0.2, 0.2, 0.8, 0.8])
  np.testing.assert_allclose(windows.shrunk_slowly(large, small), large, 1e-6)
  np.testing.assert_allclose(windows.shrunk_slowly(small, large), large, 0.02)
  held = windows.shrunk_slowly(small, windows.WHOLE_FRAME)
  assert not windows.dwarfs(held, small)
