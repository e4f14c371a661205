"""The two-way transformer and the heads that draw and judge masks."""

import jax
import jax.numpy as jnp
from einops import rearrange
from flax import nnx, struct
from jaxtyping import Array, Bool, Float

from rvos_jax.layers.attention import Attention
from rvos_jax.layers.convolution import from_patches
from rvos_jax.layers.dense import Dense, Mlp, gelu, product
from rvos_jax.layers.norm import LayerNorm
from rvos_jax.models.sam2.config import MaskDecoderConfig
from rvos_jax.models.sam2.image_encoder import Features
from rvos_jax.models.sam2.prompt_encoder import FourierCode


class Candidates(struct.PyTreeNode):
  """The mask for a clear prompt, then those for an ambiguous one."""

  logits: Float[Array, "m 4*g 4*g"]
  qualities: Float[Array, " m"]  # predicted IoU
  tokens: Float[Array, "m d"]
  presence: Float[Array, ""]  # a logit, negative when the object is hidden


def _cross_attention(config: MaskDecoderConfig, rngs: nnx.Rngs) -> Attention:
  return Attention(
    config.hidden_size,
    heads=config.num_attention_heads,
    inner_width=config.hidden_size // config.attention_downsample_rate,
    rngs=rngs,
  )


class TwoWayBlock(nnx.Module):
  """Tokens read each other and the image, then the image reads the tokens."""

  def __init__(
    self, config: MaskDecoderConfig, *, is_first: bool, rngs: nnx.Rngs
  ):
    width = config.hidden_size
    self.is_first = is_first
    self.self_attention = Attention(
      width, heads=config.num_attention_heads, rngs=rngs
    )
    self.token_to_image = _cross_attention(config, rngs)
    self.mlp = Mlp((width, config.mlp_dim, width), rngs=rngs)
    self.image_to_token = _cross_attention(config, rngs)
    self.norm1, self.norm2, self.norm3, self.norm4 = (
      LayerNorm(width) for _ in range(4)
    )

  def __call__(
    self,
    tokens: Float[Array, "t d"],
    image: Float[Array, "n d"],
    *,
    token_code: Float[Array, "t d"],
    image_code: Float[Array, "n d"],
    is_token: Bool[Array, "1 t"],
  ) -> tuple[Float[Array, "t d"], Float[Array, "n d"]]:
    if self.is_first:
      tokens = self.self_attention(tokens, tokens, tokens, mask=is_token)
    else:
      placed = tokens + token_code
      tokens += self.self_attention(placed, placed, tokens, mask=is_token)
    tokens = self.norm1(tokens)
    placed_image = image + image_code
    tokens += self.token_to_image(tokens + token_code, placed_image, image)
    tokens = self.norm2(tokens)
    tokens = self.norm3(tokens + self.mlp(tokens))
    image += self.image_to_token(
      placed_image, tokens + token_code, tokens, mask=is_token
    )
    return tokens, self.norm4(image)


class Upscale(nnx.Module):
  """A transposed convolution with a 2x2 kernel and a stride of 2."""

  def __init__(self, inputs: int, outputs: int, *, rngs: nnx.Rngs):
    self.spread = Dense(inputs, 4 * outputs, use_bias=False, rngs=rngs)
    self.bias = nnx.Param(jnp.zeros(outputs))

  def __call__(self, x: Float[Array, "h w i"]) -> Float[Array, "2*h 2*w o"]:
    return from_patches(self.spread(x), 2) + self.bias[...]


class MaskDecoder(nnx.Module):
  """Draws the candidate masks for one prompt, at stride 4."""

  def __init__(self, config: MaskDecoderConfig, *, rngs: nnx.Rngs):
    width, masks = config.hidden_size, config.num_multimask_outputs + 1
    self.position_code = FourierCode(width, rngs=rngs)
    self.presence_token = nnx.Param(rngs.params.normal((1, width)))
    self.quality_token = nnx.Param(rngs.params.normal((1, width)))
    self.mask_tokens = nnx.Param(rngs.params.normal((masks, width)))
    self.blocks = nnx.List(
      [TwoWayBlock(config, is_first=i == 0, rngs=rngs) for i in range(2)]
    )
    self.token_to_image = _cross_attention(config, rngs)
    self.norm = LayerNorm(width)
    self.upscale1 = Upscale(width, width // 4, rngs=rngs)
    self.upscale_norm = LayerNorm(width // 4, epsilon=1e-6)
    self.upscale2 = Upscale(width // 4, width // 8, rngs=rngs)
    self.mask_heads = nnx.List(
      [Mlp((width, width, width, width // 8), rngs=rngs) for _ in range(masks)]
    )
    hidden = config.iou_head_hidden_dim
    self.quality_head = Mlp((width, hidden, hidden, masks), rngs=rngs)
    self.presence_head = Mlp((width, width, width, 1), rngs=rngs)

  def __call__(
    self,
    features: Features,
    prompt: Float[Array, "p d"],
    *,
    is_prompt: Bool[Array, " p"],
  ) -> Candidates:
    grid = len(features.stride16)
    centres = (jnp.indices((grid, grid))[::-1].reshape(2, -1).T + 0.5) / grid
    image_code = self.position_code(centres)
    image = rearrange(features.stride16, "h w d -> (h w) d")
    outputs = jnp.concatenate(
      [self.presence_token[...], self.quality_token[...], self.mask_tokens[...]]
    )
    tokens = token_code = jnp.concatenate([outputs, prompt])
    is_token = jnp.pad(is_prompt, (len(outputs), 0), constant_values=True)
    for block in self.blocks:
      tokens, image = block(
        tokens,
        image,
        token_code=token_code,
        image_code=image_code,
        is_token=is_token[None],
      )
    tokens += self.token_to_image(
      tokens + token_code, image + image_code, image
    )
    presence_token, quality_token, *mask_tokens = self.norm(
      tokens[: len(outputs)]
    )

    x = self.upscale1(image.reshape(grid, grid, -1)) + features.stride8
    x = gelu(self.upscale2(gelu(self.upscale_norm(x))) + features.stride4)
    pairs = zip(self.mask_heads, mask_tokens, strict=True)
    filters = jnp.stack([head(token) for head, token in pairs])
    return Candidates(
      logits=product("md,hwd->mhw", filters, x, dtype=jnp.float32),
      qualities=jax.nn.sigmoid(self.quality_head(quality_token)),
      tokens=jnp.stack(mask_tokens),
      presence=self.presence_head(presence_token)[0],
    )
