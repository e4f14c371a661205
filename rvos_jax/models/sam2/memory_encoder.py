"""Fuses a frame's features with its mask into a memory."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.convolution import DepthwiseConv, StridedConv
from rvos_jax.layers.dense import Dense, Mlp, gelu
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.sam2.config import Sam2Config


class MaskDownsampler(nnx.Module):
  """Halves a map and gives it four times the channels."""

  def __init__(self, inputs: int, *, rngs: nnx.Rngs):
    self.conv = StridedConv(inputs, 4 * inputs, size=3, stride=2, rngs=rngs)
    self.norm = LayerNorm(4 * inputs, epsilon=1e-6)

  def __call__(self, x: Float[Array, "h w c"]) -> Float[Array, "h/2 w/2 4*c"]:
    return gelu(self.norm(self.conv(x)))


class ConvNextBlock(nnx.Module):
  def __init__(self, config: Sam2Config, *, rngs: nnx.Rngs):
    width, hidden = config.width, config.memory_fuser_intermediate_dim
    self.depthwise_conv = DepthwiseConv(
      width, size=config.memory_fuser_kernel_size, rngs=rngs
    )
    self.norm = LayerNorm(width, epsilon=1e-6)
    self.mlp = Mlp((width, hidden, width), activation=gelu, rngs=rngs)
    self.scale = nnx.Param(jnp.ones(width))

  def __call__(self, x: Float[Array, "h w d"]) -> Float[Array, "h w d"]:
    return x + self.scale[...] * self.mlp(self.norm(self.depthwise_conv(x)))


class MemoryEncoder(nnx.Module):
  def __init__(self, config: Sam2Config, *, rngs: nnx.Rngs):
    width, depth = config.width, config.memory_fuser_num_layers
    self.downsamplers = nnx.List(
      [MaskDownsampler(4**level, rngs=rngs) for level in range(4)]
    )
    self.mask_projection = Dense(4**4, width, rngs=rngs)
    self.feature_projection = Dense(width, width, rngs=rngs)
    self.blocks = nnx.List(
      [ConvNextBlock(config, rngs=rngs) for _ in range(depth)]
    )
    self.projection = Dense(
      width, config.memory_encoder_output_channels, rngs=rngs
    )

  def __call__(
    self, features: Float[Array, "g g d"], mask: Float[Array, "16*g 16*g"]
  ) -> Float[Array, "g g m"]:
    mask = mask[..., None]
    for downsampler in self.downsamplers:
      mask = downsampler(mask)
    x = self.feature_projection(features) + self.mask_projection(mask)
    for block in self.blocks:
      x = block(x)
    return self.projection(x)
