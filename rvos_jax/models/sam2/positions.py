"""SAM 2's fixed position codes."""

import math

import jax.numpy as jnp
import numpy as np
from einops import rearrange
from jaxtyping import Array, Float


def _frequencies(count: int) -> Float[np.ndarray, " count"]:
  return (10000.0 ** -(np.arange(count) / count)).astype(np.float32)


def _by_axis(
  per_row: Float[Array, "grid a"], per_column: Float[Array, "grid a"]
) -> tuple[Float[Array, "n a"], Float[Array, "n a"]]:
  """Spreads a code for each row and each column over the flattened grid."""
  grid = len(per_row)
  return jnp.repeat(per_row, grid, axis=0), jnp.tile(per_column, (grid, 1))


def grid_code(grid: int, width: int) -> Float[Array, "grid*grid width"]:
  """Interleaved sines and cosines: of the row, then of the column."""
  turns = np.arange(1, grid + 1) / (grid + 1e-6)
  angles = 2 * np.pi * turns[:, None] * _frequencies(width // 4)
  code = rearrange([np.sin(angles), np.cos(angles)], "f n a -> n (a f)")
  code = jnp.asarray(code, jnp.float32)
  return jnp.concatenate(_by_axis(code, code), axis=1)


def time_code(times: Float[Array, " n"], width: int) -> Float[Array, "n width"]:
  angles = times[:, None] * _frequencies(width // 4).repeat(2)
  return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=1)


def rotate(x: Float[Array, "*b n d"]) -> Float[Array, "*b n d"]:
  """Axial rotary embedding of tokens that fill a square grid, row by row.

  Channel i pairs with channel i + d/2. The checkpoint pairs neighbours, and is
  permuted on loading, which spares every step a strided shuffle.
  """
  grid = math.isqrt(x.shape[-2])
  angles = np.arange(grid)[:, None] * _frequencies(x.shape[-1] // 4)
  cos, sin = (
    jnp.concatenate(_by_axis(wave, wave)[::-1], axis=1)
    for wave in jnp.asarray([np.cos(angles), np.sin(angles)], jnp.float32)
  )
  real, imaginary = jnp.split(x, 2, axis=-1)
  return jnp.concatenate(
    [real * cos - imaginary * sin, real * sin + imaginary * cos], axis=-1
  )
