"""Zhao et al.'s alignment loss, in float32 whatever the network's dtype."""

import jax
import jax.numpy as jnp
import optax
from einops import rearrange
from jaxtyping import Array, Bool, Float

from rvos_jax.layers.dense import product
from rvos_jax.models.fusion.alignment import STRIDE, Embeddings

# The tangent has poles at cosines of ±1, and float32's π/2 lies just past one,
# which flips the sign. This bounds a logit by 637.
_MOST_COSINE = 0.999
# Of the pair matrix at a time: 6.6 MB an example in the paper's config.
_ROWS = 256


def alignment_losses(
  embeddings: Embeddings, target: Bool[Array, "b size size"]
) -> dict[str, Float[Array, " b"]]:
  """Returns each term of the loss, by the names of the two things it aligns."""
  centres = target[:, STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
  inside = rearrange(centres, "b h w -> b (h w)")
  pixels = {
    name: rearrange(x, "b h w e -> b (h w) e")
    for name, x in embeddings.pixels.items()
  }
  losses = {
    f"{name}_language": _mismatch(x, embeddings.sentence, inside)
    for name, x in pixels.items()
  }
  if "motion" in pixels:
    losses["appearance_motion"] = pair_loss(
      pixels["appearance"], pixels["motion"], inside
    )
  return losses


def pair_loss(
  appearance: Float[Array, "b n e"],
  motion: Float[Array, "b n e"],
  inside: Bool[Array, "b n"],
) -> Float[Array, " b"]:
  """Averages over all pairs of pixels; two match if on one side of the mask."""

  @jax.checkpoint  # or the backward pass would keep every row
  def row(pixel: tuple[Array, Array]) -> Float[Array, " b"]:
    vector, is_inside = pixel
    return _mismatch(motion, vector, inside == is_inside[:, None])

  pixels = appearance.swapaxes(0, 1), inside.T
  return jax.lax.map(row, pixels, batch_size=_ROWS).mean(axis=0)


def _mismatch(
  pixels: Float[Array, "b n e"],
  vector: Float[Array, "b e"],
  matches: Bool[Array, "b n"],
) -> Float[Array, " b"]:
  cosines = product("bne,be->bn", pixels, vector, dtype=jnp.float32)
  logits = jnp.tan(jnp.pi / 2 * cosines.clip(-_MOST_COSINE, _MOST_COSINE))
  return optax.sigmoid_binary_cross_entropy(logits, matches).mean(axis=1)
