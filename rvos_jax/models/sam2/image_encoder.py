"""Hiera and its feature pyramid."""

import jax.numpy as jnp
import numpy as np
from einops import repeat
from flax import nnx, struct
from jaxtyping import Array, Float, Real

from rvos_jax.layers.dense import Dense, product
from rvos_jax.models.sam2.config import VisionConfig
from rvos_jax.models.sam2.hiera import Hiera

_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
_STD = 255 * np.array([0.229, 0.224, 0.225], np.float32)


class Features(struct.PyTreeNode):
  """What the other parts need of a picture, named by stride."""

  stride4: Float[Array, "4*g 4*g d/8"]
  stride8: Float[Array, "2*g 2*g d/4"]
  stride16: Float[Array, "g g d"]


class ImageEncoder(nnx.Module):
  """Reads RGB from 0 to 255."""

  def __init__(self, config: VisionConfig, *, rngs: nnx.Rngs):
    width = config.fpn_hidden_size
    stage_widths = config.backbone_config.embed_dim_per_stage
    self.backbone = Hiera(config.backbone_config, rngs=rngs)
    self.laterals = nnx.List(  # coarsest first
      [Dense(inputs, width, rngs=rngs) for inputs in reversed(stage_widths)]
    )
    self.narrow4 = Dense(width, width // 8, rngs=rngs)
    self.narrow8 = Dense(width, width // 4, rngs=rngs)

  def __call__(self, image: Real[Array, "size size 3"]) -> Features:
    map4, map8, map16, map32 = self.backbone((image - _MEAN) / _STD)
    lateral32, lateral16, lateral8, lateral4 = self.laterals
    coarse = repeat(lateral32(map32), "h w d -> (h 2) (w 2) d")
    return Features(
      stride4=_chain(lateral4, self.narrow4, map4),
      stride8=_chain(lateral8, self.narrow8, map8),
      stride16=lateral16(map16) + coarse,
    )


def _chain(first: Dense, second: Dense, x: Float[Array, "h w c"]) -> Array:
  """`second(first(x))` as one product, without the wide map in between."""
  kernel = product(
    "ij,jk->ik", first.kernel[...], second.kernel[...], dtype=first.dtype
  )
  bias = second(first(jnp.zeros(x.shape[-1])))
  return product("hwi,ik->hwk", x, kernel, dtype=first.dtype) + bias
