"""Embeds clicks, box corners and masks."""

import enum

import jax.numpy as jnp
from flax import nnx, struct
from jaxtyping import Array, Float, Int

from rvos_jax.layers.convolution import to_patches
from rvos_jax.layers.dense import Dense, gelu
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.sam2.config import PromptEncoderConfig


class PointLabel(enum.IntEnum):
  UNUSED = -2  # only fills a fixed-size array; nothing attends to it
  BLANK = -1  # the model's own "not a point" token
  BACKGROUND = 0
  OBJECT = 1
  TOP_LEFT = 2
  BOTTOM_RIGHT = 3


class Points(struct.PyTreeNode):
  """Clicks and box corners, as x, y in pixels of the network's input."""

  positions: Float[Array, "p 2"]
  labels: Int[Array, " p"]

  @classmethod
  def blank(cls) -> "Points":
    return cls(jnp.zeros((1, 2)), jnp.array([PointLabel.BLANK]))

  def terminated(self) -> "Points":
    """Appends the blank token with which the model was trained."""
    blank = Points.blank()
    return Points(
      jnp.concatenate([self.positions, blank.positions]),
      jnp.concatenate([self.labels, blank.labels]),
    )


class FourierCode(nnx.Module):
  """Random Fourier features of x, y from 0 to 1."""

  def __init__(self, width: int, *, rngs: nnx.Rngs):
    self.frequencies = nnx.Param(rngs.params.normal((2, width // 2)))

  def __call__(self, positions: Float[Array, "n 2"]) -> Float[Array, "n d"]:
    turns = ((2 * positions[..., None] - 1) * self.frequencies[...]).sum(axis=1)
    angles = 2 * jnp.pi * turns
    return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=1)


class PromptEncoder(nnx.Module):
  """Points become tokens; a mask becomes a map to add to the image's."""

  def __init__(self, config: PromptEncoderConfig, *, rngs: nnx.Rngs):
    width, channels = config.hidden_size, config.mask_input_channels
    self.position_code = FourierCode(width, rngs=rngs)
    self.label_embedding = nnx.Param(rngs.params.normal((4, width)))
    self.blank_embedding = nnx.Param(rngs.params.normal((1, width)))
    self.no_mask_embedding = nnx.Param(rngs.params.normal((1, width)))
    self.conv1 = Dense(4, channels // 4, rngs=rngs)
    self.norm1 = LayerNorm(channels // 4, epsilon=config.layer_norm_eps)
    self.conv2 = Dense(channels, channels, rngs=rngs)
    self.norm2 = LayerNorm(channels, epsilon=config.layer_norm_eps)
    self.conv3 = Dense(channels, width, rngs=rngs)

  def embed_points(self, points: Points, size: int) -> Float[Array, "p d"]:
    code = self.position_code((points.positions + 0.5) / size)
    placed = code + self.label_embedding[points.labels.clip(0)]
    is_point = points.labels[:, None] >= 0
    return jnp.where(is_point, placed, self.blank_embedding[...])

  def embed_mask(
    self, mask: Float[Array, "4*g 4*g 1"] | None
  ) -> Float[Array, "#g #g d"]:
    if mask is None:
      return self.no_mask_embedding[...][None]
    x = gelu(self.norm1(self.conv1(to_patches(mask, 2))))
    x = gelu(self.norm2(self.conv2(to_patches(x, 2))))
    return self.conv3(x)
