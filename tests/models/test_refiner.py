import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from flax import nnx
from torch.nn import functional

from rvos_jax.layers.aspp import Aspp
from rvos_jax.models.refiner import Refiner, RefinerConfig
from rvos_jax.models.refiner.model import _upsample
from rvos_jax.models.resnet import ResNet, ResNetConfig
from rvos_jax.variables import named_arrays, with_arrays

BACKBONE = ResNetConfig(depth=18, width=4, rates=((1, 2), (3, 4)))


def randomised(build):
  """Skips the initialisers, each of which would compile."""
  model, rng = (
    nnx.eval_shape(lambda: build(nnx.Rngs(0))),
    np.random.default_rng(0),
  )
  model.eval()
  arrays = {
    name: rng.normal(0, np.prod(a.shape[:-1]) ** -0.5, a.shape)
    if a.ndim > 1
    else rng.uniform(0.5 if name.endswith(("var", "scale")) else -1, 1, a.shape)
    for name, a in named_arrays(model).items()
  }
  return with_arrays(model, jax.device_put(arrays))


def test_aspp_matches_pytorch():
  aspp = randomised(lambda rngs: Aspp(6, 4, rates=(2, 5), rngs=rngs))
  x = np.random.default_rng(0).normal(size=(2, 9, 12, 6)).astype("f4")

  def unit(layer, x, rate=0):
    norm = layer.norm
    kernel, *statistics = (
      torch.tensor(np.asarray(variable[...]))
      for variable in (layer.kernel, norm.mean, norm.var, norm.scale, norm.bias)
    )
    kernel = kernel.permute(3, 2, 0, 1)
    x = functional.conv2d(x, kernel, padding=rate, dilation=max(rate, 1))
    return functional.batch_norm(x, *statistics).relu()

  pixels = torch.tensor(x).permute(0, 3, 1, 2)
  maps = [unit(aspp.branches[i], pixels, r) for i, r in enumerate((0, 2, 5))]
  pooled = unit(aspp.image_level, functional.adaptive_avg_pool2d(pixels, 1))
  expected = unit(aspp.mix, torch.cat([*maps, pooled.expand_as(maps[0])], 1))
  np.testing.assert_allclose(aspp(x), expected.permute(0, 2, 3, 1), atol=1e-5)


def test_logits_land_on_the_pixels_that_they_are_centred_on():
  logits = np.random.default_rng(0).normal(size=(2, 3, 4)).astype("f4")
  aligned = functional.interpolate(
    torch.tensor(logits)[None], (17, 25), mode="bilinear", align_corners=True
  )
  expected = np.pad(aligned[0], ((0, 0), (0, 7), (0, 2)), mode="edge")
  ours = _upsample(logits, (2, 24, 27), 8)
  np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("use_flow", [True, False])
def test_every_channel_counts_except_flow_that_is_switched_off(use_flow):
  config = RefinerConfig(backbone=BACKBONE, aspp_width=8, use_flow=use_flow)
  model = randomised(lambda rngs: Refiner(config, rngs=rngs))
  inputs = np.random.default_rng(0).integers(0, 256, (30, 45, 5), np.uint8)
  blanked = inputs * (1 - np.eye(6, 5, dtype=np.uint8))[:, None, None]
  *others, whole = nnx.jit(Refiner.__call__)(model, blanked)
  assert (whole.shape, whole.dtype) == ((30, 45), jnp.float32)
  changed = [not np.allclose(other, whole, atol=1e-5) for other in others]
  assert changed == [True, True, True, use_flow, True]


def test_the_stem_keeps_its_colour_weights_and_gains_xavier_ones():
  backbone = randomised(lambda rngs: ResNet(BACKBONE, rngs=rngs))
  colours = backbone.stem.kernel[...]
  config = RefinerConfig(backbone=BACKBONE, aspp_width=4, aspp_rates=())
  model = Refiner(config, backbone=backbone, rngs=nnx.Rngs(0))
  kept, new = np.split(model.backbone.stem.kernel[...], [3], axis=2)
  np.testing.assert_array_equal(kept, colours)
  limit = (6 / (49 * 5 + 49 * 4)) ** 0.5
  assert new.shape == (7, 7, 2, 4)
  assert 0.95 * limit < abs(new).max() <= limit
