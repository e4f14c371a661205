"""How alike every cell of one frame is to every cell of another."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.dense import product

Pyramid = list[Float[Array, "b h w _rows _columns"]]


def correlate(
  source: Float[Array, "b h w d"], target: Float[Array, "b h w d"], levels: int
) -> Pyramid:
  """All pairs' dot products, with `target` halved from level to level."""
  source = source * source.shape[-1] ** -0.5
  pyramid = []
  for _ in range(levels):
    pyramid.append(
      product("bhwd,byxd->bhwyx", source, target, dtype=jnp.float32)
    )
    # The same as pooling the products, which are far more.
    target = nnx.avg_pool(target, (2, 2), (2, 2))
  return pyramid


def look_up(
  pyramid: Pyramid, flow: Float[Array, "b h w 2"], radius: int
) -> Float[Array, "b h w taps"]:
  """Samples each level in a square around where `flow` sends each cell.

  Taps run through the levels, then x, then y. Outside the frame they are zero.
  """
  rows, columns = jnp.indices(flow.shape[1:3], sparse=True)
  x, y = columns + flow[..., 0], rows + flow[..., 1]
  windows = []
  for level, volume in enumerate(pyramid):
    # Bilinear sampling as two small products, since TPUs gather slowly.
    down = _bilinear_weights(y / 2**level, radius, volume.shape[-2])
    across = _bilinear_weights(x / 2**level, radius, volume.shape[-1])
    lines = product("...jy,...yx->...jx", down, volume, dtype=jnp.float32)
    window = product("...ix,...jx->...ij", across, lines, dtype=jnp.float32)
    windows.append(jax.lax.collapse(window, -2))
  return jnp.concatenate(windows, axis=-1)


def _bilinear_weights(
  centre: Float[Array, "*b"], radius: int, length: int
) -> Float[Array, "*b taps length"]:
  taps = centre[..., None] + jnp.arange(-radius, radius + 1)
  return jax.nn.relu(1 - abs(taps[..., None] - jnp.arange(length)))
