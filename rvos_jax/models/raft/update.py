"""The recurrent unit that improves an estimate of flow."""

import functools

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.models.raft.config import RaftConfig
from rvos_jax.models.raft.conv import Conv, ConvStack


def _join(*parts: Array) -> Array:
  return jnp.concatenate(parts, axis=-1)


class MotionEncoder(nnx.Module):
  """Describes the present flow, and the matches around where it points."""

  def __init__(self, config: RaftConfig, *, rngs: nnx.Rngs):
    conv = functools.partial(Conv, rngs=rngs)
    taps = config.levels * (2 * config.radius + 1) ** 2
    widths = config.correlation_widths
    self.matches = ConvStack(
      *map(conv, (taps, *widths), widths, (1, 3)[: len(widths)])
    )
    wide, narrow = config.flow_widths
    self.flow = ConvStack(conv(2, wide, 7), conv(wide, narrow, 3))
    self.output = conv(widths[-1] + narrow, config.motion_width - 2, 3)

  def __call__(
    self, matches: Float[Array, "b h w taps"], flow: Float[Array, "b h w 2"]
  ) -> Float[Array, "b h w m"]:
    both = _join(self.matches(matches), self.flow(flow))
    return _join(jax.nn.relu(self.output(both)), flow)


class Gru(nnx.Module):
  """A gated recurrent unit whose products are convolutions."""

  def __init__(
    self, inputs: int, width: int, size: tuple[int, int], *, rngs: nnx.Rngs
  ):
    self.update_gate = Conv(width + inputs, width, size, rngs=rngs)
    self.reset_gate = Conv(width + inputs, width, size, rngs=rngs)
    self.candidate = Conv(width + inputs, width, size, rngs=rngs)

  def __call__(
    self, state: Float[Array, "b h w s"], x: Float[Array, "b h w i"]
  ) -> Float[Array, "b h w s"]:
    both = _join(state, x)
    update = jax.nn.sigmoid(self.update_gate(both))
    reset = jax.nn.sigmoid(self.reset_gate(both))
    candidate = jnp.tanh(self.candidate(_join(reset * state, x)))
    return (1 - update) * state + update * candidate


class Head(nnx.Module):
  """Reads a prediction off the recurrent state."""

  def __init__(
    self, config: RaftConfig, outputs: int, size: int, *, rngs: nnx.Rngs
  ):
    self.hidden = Conv(config.state_width, config.head_width, 3, rngs=rngs)
    self.output = Conv(config.head_width, outputs, size, rngs=rngs)

  def __call__(self, state: Float[Array, "b h w s"]) -> Float[Array, "b h w o"]:
    return self.output(jax.nn.relu(self.hidden(state)))


class Update(nnx.Module):
  """One iteration. Flow is in cells of the coarse grid."""

  def __init__(self, config: RaftConfig, *, rngs: nnx.Rngs):
    inputs = config.context_width + config.motion_width
    self.motion_encoder = MotionEncoder(config, rngs=rngs)
    self.grus = nnx.List(
      Gru(inputs, config.state_width, size, rngs=rngs)
      for size in config.gru_kernels
    )
    self.flow_head = Head(config, 2, 3, rngs=rngs)

  def __call__(
    self,
    state: Float[Array, "b h w s"],
    flow: Float[Array, "b h w 2"],
    context: Float[Array, "b h w c"],
    matches: Float[Array, "b h w taps"],
  ) -> tuple[Float[Array, "b h w s"], Float[Array, "b h w 2"]]:
    """Returns the next state and flow."""
    x = _join(context, self.motion_encoder(matches, flow))
    for gru in self.grus:
      state = gru(state, x)
    return state, flow + self.flow_head(state)
