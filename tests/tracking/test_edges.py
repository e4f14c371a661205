import jax
import numpy as np

from rvos_jax.tracking.edges import snap_to_edges
from tests.pasting import overlap


def disc(radius, size):
  y, x = (np.indices((size, size)) + 0.5) * 64 / size - 32
  return radius - np.hypot(x, y)


def test_a_plain_picture_only_enlarges_the_logits():
  logits = np.random.default_rng(0).normal(size=(16, 16)).astype("f4")
  snapped = snap_to_edges(logits, np.zeros((64, 64, 3), "f4"))
  expected = jax.image.resize(logits, (64, 64), "bilinear")
  np.testing.assert_allclose(snapped, expected, atol=1e-5)


def test_an_outline_that_is_a_pixel_off_moves_to_the_colours_edge():
  truth = disc(18, 64) > 0
  image = np.where(truth[..., None], (200, 30, 30), (20, 90, 160)).astype("f4")
  for radius in (17, 19):
    logits = disc(radius, 16).astype("f4")
    plain = np.asarray(jax.image.resize(logits, (64, 64), "bilinear"))
    assert overlap(plain > 0, truth) < 0.92
    assert overlap(np.asarray(snap_to_edges(logits, image)) > 0, truth) > 0.99
