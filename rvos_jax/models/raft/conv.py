"""RAFT's one kind of layer."""

import jax
from flax import nnx
from jaxtyping import Array, Float

from rvos_jax.models.raft.config import Norm


class Conv(nnx.Module):
  """A float32 convolution with a bias, padded as in PyTorch, then any norm."""

  def __init__(
    self,
    inputs: int,
    outputs: int,
    size: int | tuple[int, int],
    *,
    stride: int = 1,
    norm: Norm = None,
    rngs: nnx.Rngs,
  ):
    sides = (size, size) if isinstance(size, int) else size
    self.conv = nnx.Conv(
      inputs,
      outputs,
      sides,
      stride,
      padding=[side // 2 for side in sides],
      precision="highest",
      rngs=rngs,
    )
    self.norm = _norm(norm, outputs, rngs)

  def __call__(self, x: Float[Array, "b h w i"]) -> Float[Array, "b y x o"]:
    x = self.conv(x)
    return x if self.norm is None else self.norm(x)


class ConvStack(nnx.Module):
  """Layers in sequence, each followed by a ReLU."""

  def __init__(self, *layers: Conv):
    self.layers = nnx.List(layers)

  def __call__(self, x: Float[Array, "b h w i"]) -> Float[Array, "b y x o"]:
    for layer in self.layers:
      x = jax.nn.relu(layer(x))
    return x


def _norm(
  kind: Norm, width: int, rngs: nnx.Rngs
) -> nnx.BatchNorm | nnx.InstanceNorm | None:
  if kind == "batch":
    return nnx.BatchNorm(width, use_running_average=True, rngs=rngs)
  if kind == "instance":
    return nnx.InstanceNorm(
      width,
      epsilon=1e-5,
      use_bias=False,
      use_scale=False,
      use_fast_variance=False,
      rngs=rngs,
    )
  return None
