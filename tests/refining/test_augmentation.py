import numpy as np
import pytest

from rvos_jax.masks import Mask
from rvos_jax.models.refiner import Framing
from rvos_jax.training.refiner import Augmentation
from rvos_jax.training.refiner.augmentation import Scene, jitter, make_example
from rvos_jax.training.refiner.synthetic_motion import synthesise_magnitude

# A wedge, so that a flip shows.
MASK = np.zeros((90, 120), bool)
MASK[25:65, 30:70] = np.tri(40, dtype=bool)
LEVELS = MASK * np.uint8(255)
IMAGE = np.dstack([LEVELS] * 3)


def examples(scene, framing, count=40, **settings):
  augmentation = Augmentation(**settings)
  return [
    make_example(scene, framing, augmentation, np.random.default_rng(seed))
    for seed in range(count)
  ]


def test_jitter_spans_a_fifth_of_each_side():
  rng, box = np.random.default_rng(0), np.array([10, 20, 110, 70])
  moves = np.array([jitter(box, 0.2, rng) for _ in range(2000)]) - box
  np.testing.assert_allclose(moves.max(axis=0), [20, 10, 20, 10], rtol=0.02)
  np.testing.assert_allclose(moves.min(axis=0), [-20, -10] * 2, rtol=0.02)
  assert abs(np.corrcoef(moves.T) - np.eye(4)).max() < 0.1


@pytest.mark.parametrize("context", [None, 0.25])
def test_picture_motion_and_target_move_together(context):
  scene = Scene(IMAGE, Mask.trimmed(MASK), magnitude=LEVELS)
  framing = Framing(canvas=(120, 120), context=context)
  drawn = examples(scene, framing, crop=100)
  assert sum(each.target.any() for each in drawn) > 35
  for inputs, target, weight in drawn:
    assert inputs.shape == (100, 100, 5)
    counted = weight > 0
    np.testing.assert_array_equal(inputs[counted, 0], target[counted])
    np.testing.assert_array_equal(inputs[..., 3], target)
    assert (inputs[~counted] == (124, 116, 104, 0, 0)).all()


def test_zooms_and_flips_cover_their_ranges():
  scene = Scene(IMAGE, Mask.trimmed(MASK))
  zooms, flips = [], []
  for example in examples(scene, Framing(), 100, crop=256, box_jitter=0):
    wedge = Mask.trimmed(example.target > 127)
    box = Mask.trimmed(example.inputs[..., 4] > 127).box
    np.testing.assert_allclose(box, wedge.box, atol=2)
    zooms.append(len(wedge.pixels) / 40)
    flips.append(wedge.pixels[:, -2].mean() > 0.5)
  np.testing.assert_allclose([min(zooms), max(zooms)], [0.5, 2], atol=0.07)
  assert 35 < sum(flips) < 65


def test_void_pixels_do_not_count():
  void = Mask(np.ones((10, 12), bool), 100, 5)
  scene = Scene(IMAGE, Mask.trimmed(MASK), void=void)
  for example in examples(scene, Framing(), 4, crop=128, zooms=(1, 1)):
    assert np.count_nonzero(example.weight) == 90 * 120 - 10 * 12


def test_a_share_of_examples_is_motionless():
  scene = Scene(IMAGE, Mask.trimmed(MASK))
  drawn = examples(scene, Framing(), 100, crop=128, motionless=0.3)
  assert 20 <= sum(not each.inputs[..., 3].any() for each in drawn) <= 40


def test_synthetic_motion_hints_at_the_object_without_giving_it_away():
  rng = np.random.default_rng(0)
  drawn = np.array([synthesise_magnitude(LEVELS, rng) for _ in range(50)])
  assert drawn[:, MASK].mean() > 2.5 * drawn[:, ~MASK].mean()
  assert drawn.max(axis=(1, 2)).min() > 180
  assert all(one[MASK].min() < one[~MASK].max() for one in drawn)
