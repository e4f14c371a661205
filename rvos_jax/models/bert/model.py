"""The encoder, for one sentence a row."""

from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from rvos_jax.layers.attention import Attention
from rvos_jax.layers.dense import Mlp, gelu
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.bert.config import BertConfig


class Bert(nnx.Module):
  """Dropout needs `rngs` at each call, until `eval()` switches it off."""

  def __init__(self, config: BertConfig, *, rngs: nnx.Rngs):
    self.config = config
    self.embeddings = _Embeddings(config, rngs=rngs)
    self.dropout = nnx.Dropout(config.hidden_dropout_prob)
    self.layers = nnx.List(
      [BertLayer(config, rngs=rngs) for _ in range(config.num_hidden_layers)]
    )

  def __call__(
    self,
    ids: Int[Array, "b l"],
    is_token: Bool[Array, "b l"],
    *,
    rngs: nnx.Rngs | None = None,
  ) -> Float[Array, "b l d"]:
    """Returns the last layer's states. Those of padding mean nothing."""
    x = self.dropout(self.embeddings(ids), rngs=rngs)
    for layer in self.layers:
      x = layer(x, is_token, rngs)
    return x


class BertLayer(nnx.Module):
  """Self-attention and an MLP, with each norm after its residual sum."""

  def __init__(self, config: BertConfig, *, rngs: nnx.Rngs):
    width, epsilon = config.hidden_size, config.layer_norm_eps
    self.attention = Attention(
      width,
      heads=config.num_attention_heads,
      dropout=config.attention_probs_dropout_prob,
      rngs=rngs,
    )
    self.norm1 = LayerNorm(width, epsilon=epsilon)
    self.mlp = Mlp(
      (width, config.intermediate_size, width), activation=gelu, rngs=rngs
    )
    self.norm2 = LayerNorm(width, epsilon=epsilon)
    self.dropout = nnx.Dropout(config.hidden_dropout_prob)

  def __call__(
    self,
    x: Float[Array, "b l d"],
    is_token: Bool[Array, "b l"],
    rngs: nnx.Rngs | None,
  ) -> Float[Array, "b l d"]:
    attended = self.attention(x, x, x, mask=is_token[:, None], rngs=rngs)
    x = self.norm1(x + self.dropout(attended, rngs=rngs))
    return self.norm2(x + self.dropout(self.mlp(x), rngs=rngs))


class _Embeddings(nnx.Module):
  def __init__(self, config: BertConfig, *, rngs: nnx.Rngs):
    def table(rows: int) -> nnx.Param:
      return nnx.Param(0.02 * rngs.params.normal((rows, config.hidden_size)))

    self.word = table(config.vocab_size)
    self.position = table(config.max_position_embeddings)
    self.token_type = table(config.type_vocab_size)
    self.norm = LayerNorm(config.hidden_size, epsilon=config.layer_norm_eps)

  def __call__(self, ids: Int[Array, "b l"]) -> Float[Array, "b l d"]:
    positions = self.position[: ids.shape[1]]
    return self.norm(self.word[ids] + self.token_type[0] + positions)
