"""The transformer in each tower of OWL-ViT and SigLIP."""

import dataclasses

from flax import nnx
from jaxtyping import Array, Bool, Float

from rvos_jax.layers.dense import Activation
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.layers.transformer import TransformerBlock
from rvos_jax.models.hub_config import HubConfig

# From transformers' names, for a tower that calls its `Encoder` "encoder".
ENCODER_RENAMES = {
  r"encoder\.layers": "encoder.blocks",
  r"self_attn\.q_proj": "attention.query",
  r"self_attn\.k_proj": "attention.key",
  r"self_attn\.v_proj": "attention.value",
  r"self_attn\.out_proj": "attention.out",
  r"fc1": "layers.0",
  r"fc2": "layers.1",
  r"post_layernorm|final_layer_norm": "encoder.norm",
  r"layer_?norm": "norm",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class EncoderConfig(HubConfig):
  hidden_size: int = 768
  intermediate_size: int = 3072
  num_attention_heads: int = 12
  num_hidden_layers: int = 12
  layer_norm_eps: float = 1e-5


class Encoder(nnx.Module):
  """A stack of transformer blocks, then a norm."""

  def __init__(
    self, config: EncoderConfig, *, activation: Activation, rngs: nnx.Rngs
  ):
    self.blocks = nnx.List(
      [
        TransformerBlock(
          config.hidden_size,
          heads=config.num_attention_heads,
          hidden_width=config.intermediate_size,
          activation=activation,
          epsilon=config.layer_norm_eps,
          rngs=rngs,
        )
        for _ in range(config.num_hidden_layers)
      ]
    )
    self.norm = LayerNorm(config.hidden_size, epsilon=config.layer_norm_eps)

  def __call__(
    self, x: Float[Array, "*b n d"], *, mask: Bool[Array, "n n"] | None = None
  ) -> Float[Array, "*b n d"]:
    for block in self.blocks:
      x = block(x, mask=mask)
    return self.norm(x)
