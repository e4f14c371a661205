"""The network."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, UInt8

from rvos_jax.layers.aspp import Aspp
from rvos_jax.layers.conv_norm import xavier
from rvos_jax.layers.dense import Dense
from rvos_jax.models.refiner.config import RefinerConfig
from rvos_jax.models.resnet import ResNet, normalise

# Spreads 0 to 255 about as widely as the normalised colours.
_CUE_SCALE = 4 / 255


class Refiner(nnx.Module):
  """A dilated ResNet with two more input channels, ASPP, and a pixel score."""

  def __init__(
    self,
    config: RefinerConfig,
    *,
    backbone: ResNet | None = None,
    rngs: nnx.Rngs,
  ):
    """Takes over `backbone`, if given, in place of a random one."""
    self.backbone = backbone or ResNet(config.backbone, rngs=rngs)
    self.backbone.stem.add_inputs(2, rngs=rngs)
    self.aspp = Aspp(
      config.backbone.channels[-1],
      config.aspp_width,
      rates=config.aspp_rates,
      rngs=rngs,
    )
    self.score = Dense(config.aspp_width, 1, rngs=rngs)
    self.score.kernel[...] = xavier(rngs.params(), self.score.kernel.shape)
    self.stride = config.backbone.stride
    self.use_flow = config.use_flow

  def __call__(self, inputs: UInt8[Array, "b h w 5"]) -> Float[Array, "b h w"]:
    """Returns mask logits, given RGB, flow magnitude and 255 inside the box."""
    colours, cues = jnp.split(inputs.astype(jnp.float32), [3], axis=-1)
    cues *= jnp.array([self.use_flow, True]) * _CUE_SCALE
    features = self.backbone(jnp.concatenate([normalise(colours), cues], -1))
    logits = self.score(self.aspp(features[-1]))[..., 0]
    return _upsample(logits, inputs.shape[:-1], self.stride)


def _upsample(
  logits: Float[Array, "b y x"], shape: tuple[int, ...], stride: int
) -> Float[Array, "b h w"]:
  """Interpolates so that logit (i, j) lands on pixel (stride i, stride j).

  That is where the backbone centres it. `jax.image.resize` would shift the
  mask by up to half a stride.
  """
  return jax.image.scale_and_translate(
    jnp.pad(logits, ((0, 0), (0, 1), (0, 1)), mode="edge"),
    shape,
    spatial_dims=(1, 2),
    scale=jnp.full(2, float(stride)),
    translation=jnp.full(2, (1 - stride) / 2),
    method="linear",
  )
