"""CLIP's image and text transformers."""

import jax.numpy as jnp
from einops import rearrange
from flax import nnx
from jaxtyping import Array, Float, Int

from rvos_jax.layers.convolution import to_patches
from rvos_jax.layers.dense import Dense, quick_gelu
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.encoder import Encoder
from rvos_jax.models.owlvit.config import TextConfig, VisionConfig


class ImageTower(nnx.Module):
  """A vision transformer. The first token of its output is the class token."""

  def __init__(self, config: VisionConfig, *, rngs: nnx.Rngs):
    width, epsilon = config.hidden_size, config.layer_norm_eps
    tokens = (config.image_size // config.patch_size) ** 2 + 1
    self.patch_size = config.patch_size
    self.patch_embedding = Dense(
      3 * config.patch_size**2, width, use_bias=False, rngs=rngs
    )
    self.class_embedding = nnx.Param(rngs.params.normal((width,)))
    self.position_embedding = nnx.Param(rngs.params.normal((tokens, width)))
    self.pre_norm = LayerNorm(width, epsilon=epsilon)
    self.encoder = Encoder(config, activation=quick_gelu, rngs=rngs)

  def __call__(self, pixels: Float[Array, "h w 3"]) -> Float[Array, "n d"]:
    x = self.patch_embedding(to_patches(pixels, self.patch_size))
    x = rearrange(x, "h w d -> (h w) d")
    x = jnp.concatenate([self.class_embedding[...][None], x])
    return self.encoder(self.pre_norm(x + self.position_embedding[...]))


class TextTower(nnx.Module):
  """A causal transformer, read at the end-of-text token."""

  def __init__(self, config: TextConfig, *, rngs: nnx.Rngs):
    width, length = config.hidden_size, config.max_position_embeddings
    self.token_embedding = nnx.Param(
      rngs.params.normal((config.vocab_size, width))
    )
    self.position_embedding = nnx.Param(rngs.params.normal((length, width)))
    self.encoder = Encoder(config, activation=quick_gelu, rngs=rngs)

  def __call__(self, tokens: Int[Array, "q l"]) -> Float[Array, "q d"]:
    count, length = tokens.shape
    x = self.token_embedding[tokens] + self.position_embedding[:length]
    # Padding follows the end token, so the causal mask hides it too.
    x = self.encoder(x, mask=jnp.tri(length, dtype=bool))
    # The end token has the highest id in CLIP's vocabulary.
    return x[jnp.arange(count), tokens.argmax(axis=1)]
