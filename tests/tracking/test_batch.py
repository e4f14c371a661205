"""Batches of tracks against the same tracks one by one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

from rvos_jax.hub import find_model
from rvos_jax.masks import Mask, stack_masks
from rvos_jax.models.sam2 import load_sam2
from rvos_jax.presets import Window
from rvos_jax.runtime import Frozen
from rvos_jax.tracking import batch, propagation
from rvos_jax.tracking.canvas import Canvas
from rvos_jax.tracking.pooling import StepPool
from rvos_jax.tracking.seed import Seed
from rvos_jax.tracking.step import start_from_mask
from rvos_jax.video import open_video
from tests.tracking.toy import ColourTracker

WINDOW = Window(size=128)
# For red, green and blue, each frame's x, y and side. Objects stay, grow out of
# their window, shrink in it, jump and vanish, so that lanes differ in looks.
PLACES = [
  [(20, 20, 20), (22, 20, 20), (24, 22, 20), (26, 22, 20), (28, 22, 20)],
  [(90, 10, 16), (90, 10, 70), (90, 10, 70), (100, 20, 10), (100, 20, 10)],
  [(10, 120, 20), (170, 110, 20), (0, 0, 0), (170, 112, 20), (0, 0, 0)],
]


def scene():
  truth = np.zeros((5, 3, 150, 200), bool)
  for channel, places in enumerate(PLACES):
    for frame, (x, y, side) in enumerate(places):
      truth[frame, channel, y : y + side, x : x + side] = True
  return open_video(np.moveaxis(truth, 1, -1) * np.uint8(255)), truth


def follow(settings, batch_size):
  video, truth = scene()
  starts = [(0, 0), (0, 1), (0, 2), (3, 2), (4, 1), (2, 0), (1, 1)]
  seeds = [Seed(frame, Mask.trimmed(truth[frame, k])) for frame, k in starts]
  propagate = propagation.Propagator(
    ColourTracker.load(), settings, batch_size=batch_size
  )
  masks = [stack_masks(own, 150, 200) for _, own in propagate(video, seeds)]
  return np.stack(masks), truth[:, [k for _, k in starts]]


@pytest.mark.parametrize("settings", [None, WINDOW], ids=["whole", "window"])
def test_batches_give_the_masks_of_single_tracks(settings):
  alone, truth = follow(settings, 1)
  assert (alone & truth).sum() / (alone | truth).sum() > 0.7
  np.testing.assert_array_equal(follow(settings, 4)[0], alone)


def test_only_the_lanes_that_need_it_look_again():
  looks = []

  def count(pixel):
    looks.append(pixel)

  video, truth = scene()
  model = Frozen.of(ColourTracker.load().replace(on_look=count))
  first, _, third = (Canvas.of(frame, 256) for frame in video.read([0, 1, 2]))

  def lane(channel):
    mask = Canvas.of(truth[0, channel] * np.uint8(255), 256)
    state = start_from_mask(model, first, mask, np.int32(5), settings=WINDOW)
    return batch.Lane(state, third)

  # The hidden object comes last, so it also pads the batch.
  batch.step_tracks(model, [lane(0), lane(0), lane(2)], settings=WINDOW)
  jax.effects_barrier()
  assert len(looks) == 4 + WINDOW.looks


def test_whole_frames_are_encoded_once_a_sweep(monkeypatch):
  calls, encode = [], propagation.encode_whole
  monkeypatch.setattr(
    propagation, "encode_whole", lambda *x: calls.append(1) or encode(*x)
  )
  follow(None, 1)
  assert len(calls) == 4 + 4


@pytest.mark.parametrize("fails", [False, True])
def test_steps_that_wait_together_go_together(fails):
  batches, is_busy, is_free = [], threading.Event(), threading.Event()

  def step(lanes):
    batches.append(sorted(lanes))
    is_busy.set()
    assert is_free.wait(30)
    return [(lane, 1 / (len(batches) - 2) if fails else 0) for lane in lanes]

  pool = StepPool(step)
  with ThreadPoolExecutor(3) as threads:
    first = threads.submit(pool, "a")
    assert is_busy.wait(30)
    later = threads.submit(pool, "bc"), threads.submit(pool, "d")
    while len(pool._waiting) < 2:
      is_free.wait(0.001)
    is_free.set()
  assert batches == [["a"], ["b", "c", "d"]]
  assert first.result()[0][0] == "a"
  if fails:
    assert all(isinstance(x.exception(), ZeroDivisionError) for x in later)
  else:
    assert [x.result() for x in later] == [[("b", 0), ("c", 0)], [("d", 0)]]


def test_the_real_network_lowers_in_a_batch_for_accelerators(tiny_sam2):
  model = Frozen.of(load_sam2(find_model(tiny_sam2), dtype="bfloat16"))
  picture = np.zeros((40, 56, 3), np.uint8)
  canvas, mask = Canvas.of(picture, 128), Canvas.of(picture[..., 0], 128)
  state = start_from_mask.eval_shape(
    model, canvas, mask, np.int32(9), settings=WINDOW
  )
  exported = jax.export.export(batch.step_batch, platforms=["cuda", "tpu"])(
    model, [batch.Lane(state, canvas)] * 4, np.int32(3), settings=WINDOW
  )
  assert "callback" not in exported.mlir_module()
