import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from torch.nn import functional

from rvos_jax.models.fusion.alignment import Embeddings
from rvos_jax.training.fusion.losses import alignment_losses, pair_loss


@jax.jit
def with_gradients(appearance, motion, sentence, target):
  def total(appearance, motion, sentence):
    pixels = {"appearance": appearance, "motion": motion}
    terms = alignment_losses(Embeddings(pixels, sentence), target)
    return sum(terms.values()).sum(), terms

  return jax.grad(total, (0, 1, 2), has_aux=True)(appearance, motion, sentence)


def plain(cosines, labels):
  logits = torch.tan(torch.pi / 2 * cosines)
  return (
    functional.binary_cross_entropy_with_logits(
      logits, labels.double(), reduction="none"
    )
    .flatten(1)
    .mean(1)
  )


def test_the_chunked_loss_and_its_gradient_match_the_plain_formula():
  rng = np.random.default_rng(0)
  # 576 pixels: two whole chunks, and part of one.
  shapes = (2, 24, 24, 16), (2, 24, 24, 16), (2, 16)
  vectors = [rng.normal(size=shape) for shape in shapes]
  vectors = [x / np.linalg.norm(x, axis=-1, keepdims=True) for x in vectors]
  target = rng.random((2, 96, 96)) < 0.3
  gradients, terms = with_gradients(*vectors, target)

  leaves = [torch.tensor(x, requires_grad=True) for x in vectors]
  appearance, motion = (x.flatten(1, 2) for x in leaves[:2])
  sentence = leaves[2][..., None]
  inside = torch.tensor(target[:, 2::4, 2::4]).flatten(1)[..., None]
  expected = {
    "appearance_language": plain(appearance @ sentence, inside),
    "motion_language": plain(motion @ sentence, inside),
    "appearance_motion": plain(appearance @ motion.mT, inside == inside.mT),
  }
  sum(expected.values()).sum().backward()
  assert terms.keys() == expected.keys()
  for name, value in expected.items():
    np.testing.assert_allclose(terms[name], value.detach(), rtol=1e-5)
  for gradient, leaf in zip(gradients, leaves, strict=True):
    np.testing.assert_allclose(gradient, leaf.grad, rtol=1e-3, atol=1e-7)


@pytest.mark.parametrize("cosine", [1, 1.0001, -1, -1.0001])
def test_the_loss_has_the_right_sign_at_the_tangents_poles(cosine):
  ones = np.ones((1, 2, 2, 1), np.float32)
  inside = np.ones((1, 8, 8), bool)
  gradients, terms = with_gradients(cosine * ones, ones, ones[0, 0, :1], inside)
  assert all(np.isfinite(x).all() for x in gradients)
  for name in ("appearance_language", "appearance_motion"):
    assert terms[name] < 1e-6 if cosine > 0 else 100 < terms[name] < 1000


def test_the_backward_pass_never_holds_the_pair_matrix():
  pixels = jax.ShapeDtypeStruct((1, 6400, 128), jnp.float32)
  inside = jax.ShapeDtypeStruct((1, 6400), bool)
  gradient = jax.jit(jax.grad(lambda *x: pair_loss(*x).sum(), (0, 1)))
  memory = gradient.lower(pixels, pixels, inside).compile().memory_analysis()
  assert memory.temp_size_in_bytes < 6400 * 6400 * 4 / 4
