"""The decoder's stages, each of which brings in one level of the encoders.

The paper convolves a level's features, their coordinates and the deeper stage's
output in one go. That is a sum of convolutions, and `Skip` holds the terms that
no sentence changes, so that a frame pays for them once.
"""

from collections.abc import Mapping, Sequence

import jax
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.layers.conv_norm import Conv
from rvos_jax.layers.dense import Dense
from rvos_jax.models.fusion.grids import (
  COORDINATES,
  Map,
  join,
  spread,
  with_coordinates,
)

Streams = Mapping[str, Map]


class Skip(nnx.Module):
  """Prepares one level of one encoder for its stage."""

  def __init__(self, inputs: int, width: int, *, rngs: nnx.Rngs):
    self.project = Dense(inputs, width, rngs=rngs)
    self.locate = Conv(width + COORDINATES, width, rngs=rngs)

  def __call__(self, features: Map) -> Map:
    return self.locate(with_coordinates(self.project(features)))


class GuidedStage(nnx.Module):
  """The paper's language-guided feature fusion."""

  def __init__(self, streams: Sequence[str], width: int, *, rngs: nnx.Rngs):
    self.streams = tuple(streams)
    self.query = Dense(width, width, rngs=rngs)
    self.from_deeper = nnx.Dict(
      {name: Conv(width, width, use_bias=False, rngs=rngs) for name in streams}
    )
    gated = streams if len(streams) > 1 else ()
    self.gates = nnx.Dict({name: Dense(width, 1, rngs=rngs) for name in gated})
    self.merge = Conv(len(streams) * width, width, rngs=rngs)
    self.refine = _Residual(width, rngs=rngs)

  def __call__(
    self, deeper: Map, skips: Streams, sentence: Float[Array, "b d"]
  ) -> tuple[Map, Streams]:
    """Returns the fused features, and each stream's before its gate."""
    query = self.query(sentence)[:, None, None]
    guided = {
      name: query * (skips[name] + self.from_deeper[name](deeper))
      for name in self.streams
    }
    parts = list(guided.values())
    if len(parts) > 1:  # each stream points out where the other should look
      parts = [
        guided[name] * (1 + jax.nn.sigmoid(self.gates[other](guided[other])))
        for name, other in (self.streams, self.streams[::-1])
      ]
    return self.refine(self.merge(join(*parts))), guided


class ConcatenationStage(nnx.Module):
  """The baseline's stage: a convolution of all its inputs, side by side."""

  def __init__(self, width: int, *, rngs: nnx.Rngs):
    self.mix = Conv(2 * width, width, use_bias=False, rngs=rngs)
    self.refine = _Residual(width, rngs=rngs)

  def __call__(
    self, deeper: Map, skips: Streams, sentence: Float[Array, "b d"]
  ) -> tuple[Map, Streams]:
    mixed = self.mix(join(deeper, spread(sentence, deeper)))
    return self.refine(sum(skips.values(), mixed)), {}


class _Residual(nnx.Module):
  def __init__(self, width: int, *, rngs: nnx.Rngs):
    self.first = Conv(width, width, rngs=rngs)
    self.second = Conv(width, width, rngs=rngs)

  def __call__(self, x: Map) -> Map:
    return x + self.second(jax.nn.relu(self.first(jax.nn.relu(x))))
