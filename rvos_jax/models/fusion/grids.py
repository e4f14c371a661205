"""Operations on maps of features."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

COORDINATES = 8

Map = Float[Array, "b h w c"]


def with_coordinates(x: Map) -> Map:
  """Appends each cell's corners and centre, from -1 to 1, and 1/w and 1/h."""
  batch, height, width, _ = x.shape
  cell = 1 / np.array([width, height])
  index = np.stack(np.meshgrid(range(width), range(height)), axis=-1)
  corner = 2 * index * cell - 1
  parts = np.broadcast_arrays(corner, corner + 2 * cell, corner + cell, cell)
  places = jnp.asarray(np.concatenate(parts, axis=-1), x.dtype)
  return join(x, jnp.broadcast_to(places, (batch, *places.shape)))


def spread(vector: Float[Array, "b c"], like: Map) -> Map:
  """Repeats a vector over the grid of `like`."""
  shape = (*like.shape[:-1], vector.shape[-1])
  return jnp.broadcast_to(vector[:, None, None], shape)


def join(*maps: Map) -> Map:
  return jnp.concatenate(maps, axis=-1)


def resize(x: Map, grid: tuple[int, ...]) -> Float[Array, "b y x c"]:
  """Bilinear, with half-pixel centres."""
  return jax.image.resize(x, (len(x), *grid, x.shape[-1]), "linear")
