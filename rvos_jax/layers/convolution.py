"""Convolutions with few channels or one per group, written as shifted copies.

XLA's CPU convolution is built for wide layers, and takes 20 times as long on a
7x7 depthwise kernel.
"""

import jax.numpy as jnp
from einops import rearrange
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.dense import Dense


def to_patches(x: Float[Array, "*b h w c"], size: int) -> Array:
  """Stacks each square of `size` pixels into the channels of one."""
  return rearrange(x, "... (h y) (w x) c -> ... h w (y x c)", y=size, x=size)


def from_patches(x: Float[Array, "*b h w c"], size: int) -> Array:
  """The inverse of `to_patches`."""
  return rearrange(x, "... h w (y x c) -> ... (h y) (w x) c", y=size, x=size)


def _shifts(x: Float[Array, "h w c"], size: int, stride: int) -> list[Array]:
  """What each tap of an odd kernel sees, row by row, with zero padding."""
  height, width, _ = x.shape
  margin = size // 2
  x = jnp.pad(x, ((margin, margin), (margin, margin), (0, 0)))
  return [
    x[top : top + height : stride, left : left + width : stride]
    for top in range(size)
    for left in range(size)
  ]


class StridedConv(Dense):
  """A dense convolution, padded so that the size shrinks by `stride`."""

  def __init__(
    self, inputs: int, outputs: int, *, size: int, stride: int, rngs: nnx.Rngs
  ):
    super().__init__(size * size * inputs, outputs, rngs=rngs)
    self.size = size
    self.stride = stride

  def __call__(self, x: Float[Array, "h w i"]) -> Float[Array, "y x o"]:
    taps = _shifts(x, self.size, self.stride)
    return super().__call__(jnp.concatenate(taps, axis=-1))


class DepthwiseConv(nnx.Module):
  """A convolution of each channel with its own kernel."""

  def __init__(self, width: int, *, size: int, rngs: nnx.Rngs):
    self.taps = nnx.Param(rngs.params.normal((size * size, width)) / size)
    self.bias = nnx.Param(jnp.zeros(width))
    self.size = size

  def __call__(self, x: Float[Array, "h w c"]) -> Float[Array, "h w c"]:
    terms = zip(_shifts(x, self.size, 1), self.taps[...], strict=True)
    return sum((shifted * tap for shifted, tap in terms), self.bias[...])
