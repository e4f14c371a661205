"""The unit of every convolutional network here: convolution, then batch norm.

As in `dense.py`, a product runs in the dtype of its kernel and all else stays
float32.
"""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

xavier = nnx.initializers.xavier_uniform()


class ConvNorm(nnx.Module):
  """Padded as PyTorch pads it, so that a side of n becomes ceil(n / stride)."""

  def __init__(
    self,
    inputs: int,
    outputs: int,
    *,
    size: int = 1,
    stride: int = 1,
    rate: int = 1,
    rngs: nnx.Rngs,
  ):
    shape = (size, size, inputs, outputs)
    self.kernel = nnx.Param(xavier(rngs.params(), shape))
    self.norm = nnx.BatchNorm(outputs, momentum=0.9, rngs=rngs)
    self.stride = stride
    self.rate = rate

  def add_inputs(self, count: int, *, rngs: nnx.Rngs) -> None:
    """Appends input channels, keeping the weights of the present ones."""
    kernel = self.kernel[...]
    size, _, inputs, outputs = kernel.shape
    wider = xavier(rngs.params(), (size, size, inputs + count, outputs))
    self.kernel = nnx.Param(wider.at[:, :, :inputs].set(kernel))

  def __call__(self, x: Float[Array, "b h w i"]) -> Float[Array, "b y x o"]:
    kernel = self.kernel[...]
    margin = len(kernel) // 2 * self.rate
    y = jax.lax.conv_general_dilated(
      x.astype(kernel.dtype),
      kernel,
      window_strides=(self.stride, self.stride),
      padding=[(margin, margin)] * 2,
      rhs_dilation=(self.rate, self.rate),
      dimension_numbers=("NHWC", "HWIO", "NHWC"),
      precision="highest" if kernel.dtype == jnp.float32 else None,
    )
    return self.norm(y.astype(jnp.float32))
