"""Atrous spatial pyramid pooling, as in DeepLabv3 (Chen et al. 2017)."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.conv_norm import ConvNorm


class Aspp(nnx.Module):
  """Mixes a 1x1 branch, a 3x3 branch at each rate, and the image's mean."""

  def __init__(
    self, inputs: int, width: int, *, rates: Sequence[int], rngs: nnx.Rngs
  ):
    atrous = [ConvNorm(inputs, width, size=3, rate=r, rngs=rngs) for r in rates]
    self.branches = nnx.List([ConvNorm(inputs, width, rngs=rngs), *atrous])
    self.image_level = ConvNorm(inputs, width, rngs=rngs)
    self.mix = ConvNorm((len(rates) + 2) * width, width, rngs=rngs)

  def __call__(self, x: Float[Array, "b h w i"]) -> Float[Array, "b h w o"]:
    maps = [branch(x) for branch in self.branches]
    pooled = self.image_level(x.mean(axis=(1, 2), keepdims=True))
    stacked = jnp.concatenate(jnp.broadcast_arrays(*maps, pooled), axis=-1)
    return jax.nn.relu(self.mix(jax.nn.relu(stacked)))
