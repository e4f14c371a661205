"""The encoder of one stream of pictures: frames, or their flow."""

import jax
from einops import rearrange
from flax import nnx
from jaxtyping import Array, Float, UInt8

from rvos_jax.layers.aspp import Aspp
from rvos_jax.layers.conv_norm import Conv
from rvos_jax.layers.dense import Dense
from rvos_jax.models.fusion.config import LEVELS, FusionConfig
from rvos_jax.models.fusion.grids import COORDINATES, Map, with_coordinates
from rvos_jax.models.resnet import ResNet, ResNetConfig, normalise


class StreamEncoder(nnx.Module):
  """A ResNet, whose last features become tokens through ASPP."""

  def __init__(
    self, backbone: ResNetConfig, config: FusionConfig, *, rngs: nnx.Rngs
  ):
    width = config.width
    self.backbone = ResNet(backbone, rngs=rngs)
    self.aspp = Aspp(
      backbone.channels[-1], width, rates=config.aspp_rates, rngs=rngs
    )
    self.dropout = nnx.Dropout(config.aspp_dropout)
    self.locate = Conv(width + COORDINATES, width, rngs=rngs)
    self.project = Dense(width, width, rngs=rngs)

  def __call__(
    self, clip: UInt8[Array, "b t size size 3"], rngs: nnx.Rngs | None
  ) -> tuple[Float[Array, "b t h w d"], list[Map]]:
    """Returns tokens, and the middle frame's levels from the deepest."""
    batch, frames = clip.shape[:2]
    features = self.backbone(normalise(rearrange(clip, "b t ... -> (b t) ...")))
    x = self.dropout(self.aspp(features[-1]), rngs=rngs)
    tokens = self.project(jax.nn.relu(self.locate(with_coordinates(x))))
    tokens, *levels = (
      rearrange(each, "(b t) ... -> b t ...", b=batch)
      for each in (tokens, *reversed(features[:LEVELS]))
    )
    return tokens, [level[:, frames // 2] for level in levels]
