"""A batch of tracks against the same tracks one by one."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from rvos_jax.hub import find_model
from rvos_jax.models.sam2 import load_sam2
from rvos_jax.presets import Window
from rvos_jax.runtime import Frozen
from rvos_jax.tracking.batch import Lane, step_batch, step_tracks
from rvos_jax.tracking.canvas import Canvas
from rvos_jax.tracking.step import encode_whole, start_from_mask

WINDOW = Window(size=64)


@pytest.fixture(scope="module")
def model(tiny_sam2):
  return Frozen.of(load_sam2(find_model(tiny_sam2)))


def make_lanes(model, settings, sides):
  """Square objects of these sides, each in a video of its own size."""
  rng, lanes = np.random.default_rng(0), []
  for index, side in enumerate(sides):
    first, second = rng.integers(0, 256, (2, 60, 80 + index, 3), np.uint8)
    mask = np.zeros(first.shape[:2], np.uint8)
    mask[5 : 5 + side, 9 : 9 + side] = 255
    first, second, mask = (Canvas.of(x, 128) for x in (first, second, mask))
    state = start_from_mask(model, first, mask, np.int32(9), settings=settings)
    features = None if settings else encode_whole(model, second)
    lanes.append(Lane(state, second, features))
  return lanes


@pytest.mark.parametrize("settings", [None, WINDOW], ids=["whole", "window"])
def test_a_batch_steps_as_single_tracks_do(model, settings):
  lanes = make_lanes(model, settings, [6, 54, 10, 12, 54, 8, 54])

  def run(batch_size):
    copies = jax.tree.map(jnp.copy, lanes)
    return step_tracks(model, copies, settings=settings, batch_size=batch_size)

  alone = run(1)
  if settings:
    looked_again = {
      not np.array_equal(lane.state.window, sighting.window)
      for lane, (_, sighting) in zip(lanes, alone, strict=True)
    }
    assert looked_again == {False, True}
  for ours, true in zip(*map(jax.tree.leaves, (run(4), alone)), strict=True):
    # Memories are rounded to bfloat16.
    tolerance = 1e-2 if true.dtype == jnp.bfloat16 else 1e-4
    np.testing.assert_allclose(
      np.float32(ours), np.float32(true), rtol=tolerance, atol=tolerance
    )


def test_a_batch_lowers_for_accelerators_and_never_calls_the_host(model):
  lanes = make_lanes(model, WINDOW, [6]) * 4
  exported = jax.export.export(step_batch, platforms=["cuda", "tpu"])(
    model, lanes, np.int32(3), settings=WINDOW
  )
  assert "callback" not in exported.mlir_module()
