import itertools
import json
import re

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from flax import nnx
from PIL import Image
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from rvos_jax.errors import InputError, WeightsError
from rvos_jax.hub import find_model
from rvos_jax.models.resnet import ResNetConfig, load_resnet, normalise

DEPTHS = {18: [2] * 4, 34: [3, 4, 6, 3], 50: [3, 4, 6, 3], 101: [3, 4, 23, 3]}
# From transformers' names to those of timm and torchvision.
TIMM_NAMES = {
  r"embedder\.embedder\.convolution": "conv1",
  r"embedder\.embedder\.normalization": "bn1",
  r"encoder\.stages\.(\d)\.layers": lambda m: f"layer{int(m[1]) + 1}",
  r"layer\.(\d)\.convolution": lambda m: f"conv{int(m[1]) + 1}",
  r"layer\.(\d)\.normalization": lambda m: f"bn{int(m[1]) + 1}",
  r"shortcut\.convolution": "downsample.0",
  r"shortcut\.normalization": "downsample.1",
}


def timm_name(name):
  for pattern, replacement in TIMM_NAMES.items():
    name = re.sub(pattern, replacement, name)
  return name


def random_reference(depth, width=4):
  first = width * (4 if depth >= 50 else 1)
  config = transformers.ResNetConfig(
    embedding_size=width,
    hidden_sizes=[first << stage for stage in range(4)],
    depths=DEPTHS[depth],
    layer_type="bottleneck" if depth >= 50 else "basic",
  )
  torch.manual_seed(0)
  model = transformers.ResNetModel(config).eval()
  for name, tensor in model.state_dict().items():
    if tensor.ndim == 1:
      tensor.uniform_(*((0.8, 1.5) if "var" in name else (-0.3, 0.8)))
  return model


def save_as_timm(reference, folder, architecture):
  tensors = {timm_name(k): v for k, v in reference.state_dict().items()}
  safetensors.torch.save_file(tensors, folder / "model.safetensors")
  (folder / "config.json").write_text(
    json.dumps({"architecture": architecture})
  )


def assert_matches(model, reference, image, tolerance):
  pixels = (image / 255 - IMAGENET_DEFAULT_MEAN) / IMAGENET_DEFAULT_STD
  pixels = torch.tensor(pixels).float().permute(2, 0, 1)[None]
  with torch.inference_mode():
    _, *expected = reference(pixels, output_hidden_states=True).hidden_states
  model.eval()
  stages = nnx.jit(lambda m, x: m(normalise(x)))(model, image[None])
  for ours, theirs in zip(stages, expected, strict=True):
    assert theirs.std((2, 3)).mean() > 10 * tolerance
    np.testing.assert_allclose(
      ours, theirs.permute(0, 2, 3, 1), rtol=0, atol=tolerance
    )


IMAGE = np.random.default_rng(0).integers(0, 256, (70, 97, 3), np.uint8)


@pytest.mark.parametrize("depth", DEPTHS)
def test_a_random_model_matches_the_reference(depth, tmp_path):
  reference = random_reference(depth)
  if depth in (18, 50):
    save_as_timm(reference, tmp_path, f"resnet{depth}")
  else:
    reference.save_pretrained(tmp_path)
  model = load_resnet(find_model(tmp_path), ResNetConfig(depth=depth, width=4))
  assert_matches(model, reference, IMAGE, tolerance=1e-4)


@pytest.mark.parametrize("depth", [18, 50])
def test_dilation_matches_a_dilated_reference(depth, tmp_path):
  reference, rates = random_reference(depth), ((1, 2, 3), (3, 4, 5))
  reference.save_pretrained(tmp_path)
  for stage, cycle in zip(reference.encoder.stages[2:], rates, strict=True):
    turns = itertools.cycle(cycle)
    for conv in stage.modules():
      if isinstance(conv, torch.nn.Conv2d):
        conv.stride = (1, 1)
        if conv.kernel_size == (3, 3):
          conv.dilation = conv.padding = (next(turns),) * 2
  config = ResNetConfig(depth=depth, width=4, rates=rates)
  model = load_resnet(find_model(tmp_path), config)
  assert_matches(model, reference, IMAGE, tolerance=1e-4)
  assert config.stride == 8


def test_later_stages_can_be_left_out(tmp_path):
  reference = random_reference(18)
  reference.save_pretrained(tmp_path / "transformers")
  save_as_timm(reference, tmp_path, "resnet18")
  del reference.encoder.stages[3]
  config = ResNetConfig(depth=18, width=4, stages=3)
  for folder in (tmp_path, tmp_path / "transformers"):
    model = load_resnet(find_model(folder), config)
    assert_matches(model, reference, IMAGE, tolerance=1e-4)
  assert (config.stride, config.channels) == (16, (4, 8, 16))


def test_other_networks_are_refused(tmp_path):
  reference, config = random_reference(18), ResNetConfig(depth=18, width=4)
  reference.save_pretrained(tmp_path)
  with pytest.raises(WeightsError, match="does not fit its model"):
    load_resnet(find_model(tmp_path), ResNetConfig(depth=34, width=4))
  reference.config.downsample_in_bottleneck = True
  reference.save_pretrained(tmp_path)
  with pytest.raises(WeightsError, match="sets downsample_in_bottleneck"):
    load_resnet(find_model(tmp_path), config)
  save_as_timm(reference, tmp_path, "resnetblur18")
  with pytest.raises(WeightsError, match="is a resnetblur18, not a resnet18"):
    load_resnet(find_model(tmp_path), config)
  with pytest.raises(InputError, match="one of 18, 34, 50, 101, not 152"):
    ResNetConfig(depth=152)


@pytest.mark.parametrize(
  ("name", "depth"),
  [
    ("microsoft/resnet-50", 50),
    ("timm/resnet18.a1_in1k", 18),
    ("timm/resnet50.a1_in1k", 50),
  ],
)
def test_real_weights_match_the_reference(real_data, name, depth):
  files = find_model(name)
  if name.startswith("timm"):
    reference = random_reference(depth, width=64)
    tensors = safetensors.torch.load_file(files.weights)
    names = reference.state_dict()
    reference.load_state_dict({k: tensors[timm_name(k)] for k in names})
  else:
    reference = transformers.ResNetModel.from_pretrained(files.folder)
  path = real_data / "davis2016/JPEGImages/480p/bear/00000.jpg"
  image = np.asarray(Image.open(path).resize((321, 180)))
  model = load_resnet(files, ResNetConfig(depth=depth))
  assert_matches(model, reference, image, tolerance=1e-3)
