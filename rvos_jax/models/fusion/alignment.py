"""Embeds pixels and the sentence in one space, for the alignment loss."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.dense import Dense
from rvos_jax.models.fusion.config import FusionConfig
from rvos_jax.models.fusion.decoder import Streams
from rvos_jax.models.fusion.grids import Map, join, resize

# Of the pixels that are embedded.
STRIDE = 4


class Embeddings(NamedTuple):
  """Vectors of unit length."""

  pixels: Mapping[str, Float[Array, "b h w e"]]  # by stream
  sentence: Float[Array, "b e"]


class AlignmentHead(nnx.Module):
  """Only training calls it."""

  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    self.streams = nnx.Dict(
      {name: _PixelHead(config, rngs=rngs) for name in config.decoded_streams}
    )
    state = config.text.bert.hidden_size
    self.sentence = Dense(state, config.width // 2, rngs=rngs)

  def __call__(
    self, stages: Sequence[Streams], state: Float[Array, "b s"]
  ) -> Embeddings:
    pixels = {
      name: _unit(head([stage[name] for stage in stages]))
      for name, head in self.streams.items()
    }
    return Embeddings(pixels, _unit(self.sentence(state)))


class _PixelHead(nnx.Module):
  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    width, stages = config.width, config.guided_stages
    self.narrow = nnx.List(
      [Dense(width, width // 2, rngs=rngs) for _ in range(stages)]
    )
    self.project = Dense(stages * width // 2, width // 2, rngs=rngs)
    self.grid = (config.size // STRIDE,) * 2

  def __call__(self, stages: Sequence[Map]) -> Map:
    maps = (
      resize(jax.nn.relu(narrow(x)), self.grid)
      for narrow, x in zip(self.narrow, stages, strict=True)
    )
    return self.project(join(*maps))


def _unit(x: Float[Array, "... e"]) -> Float[Array, "... e"]:
  # A norm's own gradient is not finite at zero.
  return x * jax.lax.rsqrt(jnp.square(x).sum(axis=-1, keepdims=True) + 1e-12)
