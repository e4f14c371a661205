"""Pictures and texts as unit vectors in one space."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int, UInt8

from rvos_jax.layers.dense import product
from rvos_jax.models.siglip.config import SiglipConfig
from rvos_jax.models.siglip.towers import ImageTower, TextTower

TokenTable = Callable[[Int[np.ndarray, "n l"]], Float[np.ndarray, "n l d"]]


class Siglip(nnx.Module):
  """Both `embed` methods compile themselves, once for each shape.

  The token table is a look-up on the host, and no parameter: SigLIP 2's takes
  786 MB, and a sentence needs a few rows of it.
  """

  def __init__(
    self, config: SiglipConfig, token_table: TokenTable, *, rngs: nnx.Rngs
  ):
    self.config = config
    self.token_table = token_table
    self.image_tower = ImageTower(config.vision_config, rngs=rngs)
    self.text_tower = TextTower(config.text_config, rngs=rngs)
    self.log_scale = nnx.Param(jnp.zeros(1))
    self.bias = nnx.Param(jnp.zeros(1))

  @property
  def logit_scale(self) -> Float[Array, ""]:
    return jnp.exp(self.log_scale[0])

  @property
  def logit_bias(self) -> Float[Array, ""]:
    return self.bias[0]

  def embed_images(
    self, images: UInt8[Array | np.ndarray, "n size size 3"]
  ) -> Float[Array, "n e"]:
    """Reads RGB at the config's `image_size`."""
    return _embed_images(self.image_tower, images)

  def embed_text(self, ids: Int[np.ndarray, "n l"]) -> Float[Array, "n e"]:
    """Reads rows padded to the full length. Call it outside `jax.jit`."""
    return _embed_tokens(self.text_tower, self.token_table(ids))

  def logits(
    self, images: Float[Array, "n e"], texts: Float[Array, "q e"]
  ) -> Float[Array, "n q"]:
    """Returns the logit that each text describes each picture."""
    cosines = product("ne,qe->nq", images, texts, dtype=jnp.float32)
    return cosines * self.logit_scale + self.logit_bias


@jax.jit
def _embed_images(tower: ImageTower, images: UInt8[Array, "n s s 3"]) -> Array:
  return tower(images / 127.5 - 1)


@jax.jit
def _embed_tokens(tower: TextTower, tokens: Float[Array, "n l d"]) -> Array:
  return tower(tokens)
