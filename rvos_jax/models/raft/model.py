"""The whole network, in two stages so that a video's frames are read once."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from einops import rearrange
from flax import nnx
from jaxtyping import Array, Float, UInt8

from rvos_jax.layers.dense import product
from rvos_jax.models.raft.config import STRIDE, RaftConfig
from rvos_jax.models.raft.correlation import correlate, look_up
from rvos_jax.models.raft.encoder import Encoder
from rvos_jax.models.raft.update import Head, Update

# The weights were trained with the upsampling's logits scaled by this.
_LOGIT_SCALE = 0.25


class Encoded(NamedTuple):
  """What matching needs of each frame."""

  features: Float[Array, "b y x d"]
  # The recurrent unit's first state, and its constant input.
  state: Float[Array, "b y x s"]
  context: Float[Array, "b y x c"]


class Raft(nnx.Module):
  """Frames are RGB, with sides that are multiples of 8 and at least 128."""

  def __init__(self, config: RaftConfig, *, rngs: nnx.Rngs):
    self.config = config
    self.feature_encoder = Encoder(
      config, config.feature_width, norm="instance", rngs=rngs
    )
    self.context_encoder = Encoder(
      config,
      config.state_width + config.context_width,
      norm=config.context_norm,
      rngs=rngs,
    )
    self.update = Update(config, rngs=rngs)
    self.upsampling_head = (
      Head(config, 9 * STRIDE**2, 1, rngs=rngs)
      if config.learned_upsampling
      else None
    )

  def __call__(
    self, source: UInt8[Array, "b h w 3"], target: UInt8[Array, "b h w 3"]
  ) -> Float[Array, "b h w 2"]:
    """Returns how far each pixel of `source` moves: to the right, then down."""
    return self.match(self.encode(source), self.encode(target))

  def encode(self, frames: UInt8[Array, "b h w 3"]) -> Encoded:
    x = frames / 127.5 - 1
    state, context = jnp.split(
      self.context_encoder(x), [self.config.state_width], axis=-1
    )
    features = self.feature_encoder(x)
    return Encoded(features, jnp.tanh(state), jax.nn.relu(context))

  def match(self, source: Encoded, target: Encoded) -> Float[Array, "b h w 2"]:
    config = self.config
    pyramid = correlate(source.features, target.features, config.levels)

    def iterate(_: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
      state, flow = carry
      matches = look_up(pyramid, flow, config.radius)
      return self.update(state, flow, source.context, matches)

    rest = jnp.zeros((*source.state.shape[:-1], 2))
    state, flow = jax.lax.fori_loop(
      0, config.iterations, iterate, (source.state, rest)
    )
    if self.upsampling_head is None:
      return _enlarge_bilinearly(STRIDE * flow)
    logits = _LOGIT_SCALE * self.upsampling_head(state)
    return _enlarge_convexly(STRIDE * flow, logits)


def _enlarge_convexly(
  flow: Float[Array, "b y x 2"], logits: Float[Array, "b y x taps"]
) -> Float[Array, "b h w 2"]:
  """Makes each pixel a weighted mean of the nine cells around its own."""
  _, height, width, _ = flow.shape
  padded = jnp.pad(flow, ((0, 0), (1, 1), (1, 1), (0, 0)))
  cells = [
    padded[:, top : top + height, left : left + width]
    for top in range(3)
    for left in range(3)
  ]
  weights = jax.nn.softmax(rearrange(logits, "... (n p) -> n ... p", n=9), 0)
  pixels = product(
    "n...p,n...c->...pc", weights, jnp.stack(cells), dtype=jnp.float32
  )
  return rearrange(pixels, "b y x (i j) c -> b (y i) (x j) c", i=STRIDE)


def _enlarge_bilinearly(
  flow: Float[Array, "b y x 2"],
) -> Float[Array, "b h w 2"]:
  """With the centres of the corner cells on those of the corner pixels."""
  batch, height, width, _ = flow.shape
  cells = jnp.array([height, width])
  scale = (STRIDE * cells - 1) / (cells - 1)
  shape = (batch, STRIDE * height, STRIDE * width, 2)
  return jax.image.scale_and_translate(
    flow, shape, (1, 2), scale, (1 - scale) / 2, "linear"
  )
