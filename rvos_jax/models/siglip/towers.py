"""SigLIP's image and text transformers. Each ends in a unit vector."""

import jax
import jax.numpy as jnp
from einops import rearrange, repeat
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.attention import attend
from rvos_jax.layers.convolution import to_patches
from rvos_jax.layers.dense import Dense, Mlp
from rvos_jax.layers.norm import LayerNorm, unit
from rvos_jax.models.encoder import Encoder
from rvos_jax.models.siglip.config import TextConfig, VisionConfig


class ImageTower(nnx.Module):
  """A vision transformer, pooled by attention."""

  def __init__(self, config: VisionConfig, *, rngs: nnx.Rngs):
    width = config.hidden_size
    self.patch_size = config.patch_size
    self.grid = config.image_size // config.patch_size
    self.patch_embedding = Dense(3 * config.patch_size**2, width, rngs=rngs)
    self.position_embedding = nnx.Param(
      rngs.params.normal((self.grid**2, width))
    )
    self.encoder = Encoder(config, activation=jax.nn.gelu, rngs=rngs)
    self.head = _AttentionPool(config, rngs=rngs)

  def __call__(self, pixels: Float[Array, "n s s 3"]) -> Float[Array, "n e"]:
    side = self.grid * self.patch_size  # So400m's 14 does not divide its 384
    patches = to_patches(pixels[:, :side, :side], self.patch_size)
    x = rearrange(self.patch_embedding(patches), "n h w d -> n (h w) d")
    return unit(self.head(self.encoder(x + self.position_embedding[...])))


class TextTower(nnx.Module):
  """A transformer that sees its padding, and is read at the last position."""

  def __init__(self, config: TextConfig, *, rngs: nnx.Rngs):
    width, length = config.hidden_size, config.max_position_embeddings
    self.position_embedding = nnx.Param(rngs.params.normal((length, width)))
    self.encoder = Encoder(config, activation=jax.nn.gelu, rngs=rngs)
    self.head = Dense(width, config.projection_size or width, rngs=rngs)

  def __call__(self, tokens: Float[Array, "n l d"]) -> Float[Array, "n e"]:
    x = self.encoder(tokens + self.position_embedding[: tokens.shape[1]])
    return unit(self.head(x[:, -1]))


class _AttentionPool(nnx.Module):
  """One learned query attends to all patches."""

  def __init__(self, config: VisionConfig, *, rngs: nnx.Rngs):
    width = config.hidden_size
    self.heads = config.num_attention_heads
    self.probe = nnx.Param(rngs.params.normal((1, 1, width)))
    self.query_key_value = Dense(width, 3 * width, rngs=rngs)
    self.out = Dense(width, width, rngs=rngs)
    self.norm = LayerNorm(width, epsilon=config.layer_norm_eps)
    self.mlp = Mlp(
      (width, config.intermediate_size, width),
      activation=jax.nn.gelu,
      rngs=rngs,
    )

  def __call__(self, patches: Float[Array, "n p d"]) -> Float[Array, "n d"]:
    probe = repeat(self.probe[...], "1 1 d -> n 1 d", n=len(patches))
    query, _, _ = jnp.split(self.query_key_value(probe), 3, axis=-1)
    _, key, value = jnp.split(self.query_key_value(patches), 3, axis=-1)
    mixed = attend(query, key, value, heads=self.heads, dtype=self.out.dtype)
    x = self.out(mixed[:, 0])
    return x + self.mlp(self.norm(x))
