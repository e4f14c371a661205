"""Where the streams meet the sentence: the transformer, or its stand-in."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from einops import rearrange, repeat
from flax import nnx
from jaxtyping import Array, Bool, Float

from rvos_jax.layers.attention import Attention
from rvos_jax.layers.conv_norm import Conv
from rvos_jax.layers.dense import Mlp, gelu
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.fusion.config import FusionConfig
from rvos_jax.models.fusion.grids import Map, join, spread
from rvos_jax.models.fusion.language import EncodedSentence

# By stream. The middle frame is the one to segment.
Tokens = Mapping[str, Float[Array, "b t h w d"]]


class VideoLayer(nnx.Module):
  """Attends across modalities within a frame, then across frames."""

  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    width = config.width

    def attention() -> Attention:
      return Attention(width, heads=config.heads, use_bias=False, rngs=rngs)

    self.modal_norm, self.modal = LayerNorm(width), attention()
    self.temporal_norm, self.temporal = LayerNorm(width), attention()
    self.mlp_norm = LayerNorm(width)
    self.mlp = Mlp(
      (width, width // 2, width),
      activation=gelu,
      dropout=config.mlp_dropout,
      rngs=rngs,
    )

  def __call__(
    self,
    appearance: Float[Array, "b t n d"],
    others: Float[Array, "b t m d"],
    is_key: Bool[Array, "b n+m"],
    rngs: nnx.Rngs | None,
  ) -> tuple[Float[Array, "b t n d"], Float[Array, "b t m d"]]:
    """Only appearance tokens take part in the attention across frames."""
    _, frames, count, _ = appearance.shape
    x = jnp.concatenate([appearance, others], axis=2)
    y = self.modal_norm(x)
    x += self.modal(y, y, y, mask=is_key[:, None, None])

    y = self.temporal_norm(rearrange(x[:, :, :count], "b t n d -> b (t n) d"))
    y = rearrange(self.temporal(y, y, y), "b (t n) d -> b t n d", t=frames)
    x = x.at[:, :, :count].add(y)

    x += self.mlp(self.mlp_norm(x), rngs=rngs)
    return x[:, :, :count], x[:, :, count:]


class VideoTransformer(nnx.Module):
  """The paper's multi-modal video transformer. It cannot see frame order."""

  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    self.layers = nnx.List(
      [VideoLayer(config, rngs=rngs) for _ in range(config.transformer_layers)]
    )

  def __call__(
    self, tokens: Tokens, sentence: EncodedSentence, rngs: nnx.Rngs | None
  ) -> Map:
    """Returns the appearance tokens of the middle frame."""
    _, frames, height, _, _ = tokens["appearance"].shape
    rows = {
      k: rearrange(x, "b t h w d -> b t (h w) d") for k, x in tokens.items()
    }
    appearance = rows.pop("appearance")
    words = repeat(sentence.tokens, "b l d -> b t l d", t=frames)
    others = jnp.concatenate([*rows.values(), words], axis=2)
    visual = appearance.shape[2] * len(tokens)
    is_key = jnp.pad(
      sentence.is_token, ((0, 0), (visual, 0)), constant_values=1
    )
    for layer in self.layers:
      appearance, others = layer(appearance, others, is_key, rngs)
    middle = appearance[:, frames // 2]
    return rearrange(middle, "b (h w) d -> b h w d", h=height)


class Concatenation(nnx.Module):
  """The baseline's stand-in for the transformer, on the middle frame alone."""

  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    inputs = (len(config.backbones) + 1) * config.width
    self.mix = Conv(inputs, config.width, rngs=rngs)

  def __call__(
    self, tokens: Tokens, sentence: EncodedSentence, rngs: nnx.Rngs | None
  ) -> Map:
    del rngs  # it has no dropout
    maps = [x[:, x.shape[1] // 2] for _, x in sorted(tokens.items())]
    return jax.nn.relu(self.mix(join(*maps, spread(sentence.summary, maps[0]))))
