"""Layer normalisation, and unit length."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float


class LayerNorm(nnx.Module):
  """Normalises the last axis in two passes, as PyTorch does.

  `nnx.LayerNorm` takes the variance as E[x²] - E[x]², which cancels badly on
  the few-channel maps in SAM 2's mask encoders.
  """

  def __init__(self, width: int, *, epsilon: float = 1e-5):
    self.scale = nnx.Param(jnp.ones(width))
    self.bias = nnx.Param(jnp.zeros(width))
    self.epsilon = epsilon

  def __call__(self, x: Float[Array, "... d"]) -> Float[Array, "... d"]:
    x = x - x.mean(axis=-1, keepdims=True)
    variance = (x * x).mean(axis=-1, keepdims=True)
    x = x * jax.lax.rsqrt(variance + self.epsilon)
    return x * self.scale[...] + self.bias[...]


def unit(x: Float[Array, "... d"]) -> Float[Array, "... d"]:
  return x / (jnp.linalg.norm(x, axis=-1, keepdims=True) + 1e-6)
