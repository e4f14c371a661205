"""The transformer block."""

import jax
from flax import nnx
from jaxtyping import Array, Bool, Float

from rvos_jax.layers.attention import Attention
from rvos_jax.layers.dense import Activation, Mlp
from rvos_jax.layers.norm import LayerNorm


class TransformerBlock(nnx.Module):
  """Self-attention and an MLP, each behind a norm and inside a residual."""

  def __init__(
    self,
    width: int,
    *,
    heads: int,
    hidden_width: int,
    activation: Activation,
    epsilon: float,
    rngs: nnx.Rngs,
  ):
    self.norm1 = LayerNorm(width, epsilon=epsilon)
    self.attention = Attention(width, heads=heads, rngs=rngs)
    self.norm2 = LayerNorm(width, epsilon=epsilon)
    self.mlp = Mlp(
      (width, hidden_width, width), activation=activation, rngs=rngs
    )

  @jax.jit  # so that a stack of like blocks is traced once
  def __call__(
    self,
    x: Float[Array, "*b n d"],
    *,
    mask: Bool[Array, "*#b #n n"] | None = None,
  ) -> Float[Array, "*b n d"]:
    y = self.norm1(x)
    x = x + self.attention(y, y, y, mask=mask)
    return x + self.mlp(self.norm2(x))
