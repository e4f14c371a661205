"""The encoder of sentences."""

from typing import NamedTuple, cast

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from rvos_jax.layers.dense import Dense
from rvos_jax.models.bert import Bert
from rvos_jax.models.fusion.config import TextConfig


class EncodedSentence(NamedTuple):
  tokens: Float[Array, "b l d"]
  is_token: Bool[Array, "b l"]
  # The whole sentence, which guides the decoder.
  summary: Float[Array, "b d"]
  # The same before its projection, which the alignment loss reads.
  state: Float[Array, "b s"]


class BiLstm(nnx.Module):
  """Called as `Bert` is. Padding must follow the tokens."""

  def __init__(self, vocabulary: int, width: int, *, rngs: nnx.Rngs):
    def direction() -> nnx.RNN:
      cell = nnx.OptimizedLSTMCell(width, width // 2, rngs=rngs)
      return nnx.RNN(cell, rngs=False)

    self.words = nnx.Param(rngs.params.normal((vocabulary, width)))
    self.rnn = nnx.Bidirectional(direction(), direction(), rngs=False)

  def __call__(
    self,
    ids: Int[Array, "b l"],
    is_token: Bool[Array, "b l"],
    *,
    rngs: nnx.Rngs | None = None,
  ) -> Float[Array, "b l d"]:
    del rngs  # it has no dropout
    words = self.words[ids]
    zeros = jnp.zeros((len(ids), words.shape[-1] // 2))
    states = self.rnn(
      words,
      initial_carry=((zeros, zeros),) * 2,
      seq_lengths=is_token.sum(axis=1),
    )
    return cast(Array, states)  # it is a pair only with `return_carry`


class LanguageEncoder(nnx.Module):
  """Reads tokens, and brings them to the width of the visual features."""

  def __init__(self, config: TextConfig, width: int, *, rngs: nnx.Rngs):
    sizes = config.bert
    self.reader: Bert | BiLstm = (
      Bert(sizes, rngs=rngs)
      if config.encoder == "bert"
      else BiLstm(sizes.vocab_size, sizes.hidden_size, rngs=rngs)
    )
    self.project = Dense(sizes.hidden_size, width, rngs=rngs)
    self.norm = nnx.BatchNorm(width, momentum=0.9, rngs=rngs)

  def __call__(
    self,
    ids: Int[Array, "b l"],
    is_token: Bool[Array, "b l"],
    rngs: nnx.Rngs | None,
  ) -> EncodedSentence:
    states = self.reader(ids, is_token, rngs=rngs)
    counted = is_token[..., None]
    tokens = self.norm(self.project(states), mask=counted)

    def whole(rows: Float[Array, "b l c"]) -> Float[Array, "b c"]:
      if isinstance(self.reader, Bert):
        return rows[:, 0]  # [CLS]
      return rows.mean(axis=1, where=counted)

    return EncodedSentence(tokens, is_token, whole(tokens), whole(states))
