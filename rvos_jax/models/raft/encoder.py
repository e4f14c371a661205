"""The residual network that gives both features and context."""

import functools
import itertools

import jax
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.models.raft.config import Norm, RaftConfig
from rvos_jax.models.raft.conv import Conv, ConvStack


class Block(nnx.Module):
  """Unlike a ResNet's, its branch ends in a ReLU of its own."""

  def __init__(
    self,
    inputs: int,
    outputs: int,
    *,
    stride: int,
    bottleneck: bool,
    norm: Norm,
    rngs: nnx.Rngs,
  ):
    conv = functools.partial(Conv, norm=norm, rngs=rngs)
    if bottleneck:
      narrow = outputs // 4
      self.branch = ConvStack(
        conv(inputs, narrow, 1),
        conv(narrow, narrow, 3, stride=stride),
        conv(narrow, outputs, 1),
      )
    else:
      self.branch = ConvStack(
        conv(inputs, outputs, 3, stride=stride), conv(outputs, outputs, 3)
      )
    self.shortcut = (
      conv(inputs, outputs, 1, stride=stride) if stride > 1 else None
    )

  def __call__(self, x: Float[Array, "b h w i"]) -> Float[Array, "b y x o"]:
    shortcut = x if self.shortcut is None else self.shortcut(x)
    return jax.nn.relu(shortcut + self.branch(x))


class Encoder(nnx.Module):
  """Describes a picture at an eighth of its size."""

  def __init__(
    self, config: RaftConfig, outputs: int, *, norm: Norm, rngs: nnx.Rngs
  ):
    widths = config.stage_widths
    block = functools.partial(
      Block, bottleneck=config.bottleneck, norm=norm, rngs=rngs
    )
    stages = zip(
      itertools.pairwise((widths[0], *widths)), (1, 2, 2), strict=True
    )
    self.stem = Conv(3, widths[0], 7, stride=2, norm=norm, rngs=rngs)
    self.stages = nnx.List(
      nnx.List([block(i, o, stride=stride), block(o, o, stride=1)])
      for (i, o), stride in stages
    )
    self.output = Conv(widths[-1], outputs, 1, rngs=rngs)

  def __call__(self, x: Float[Array, "b h w 3"]) -> Float[Array, "b y x o"]:
    x = jax.nn.relu(self.stem(x))
    for block in itertools.chain.from_iterable(self.stages):
      x = block(x)
    return self.output(x)
