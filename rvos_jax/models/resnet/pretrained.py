"""Loads ImageNet weights as transformers and timm publish them."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rvos_jax.errors import WeightsError
from rvos_jax.hub import ModelFiles
from rvos_jax.models.hub_config import HubConfig
from rvos_jax.models.resnet.config import ResNetConfig
from rvos_jax.models.resnet.model import ResNet
from rvos_jax.weights import WeightTable, load_weights

_TRANSFORMERS_RENAMES = {
  r"^resnet\.": "",
  r"^embedder\.embedder": "stem",
  r"^encoder\.(stages\.\d)\.layers": r"\1",
  r"\.layer\.": ".layers.",
  r"\.convolution": "",
  r"normalization": "norm",
}
_TIMM_RENAMES = {
  r"^conv1": "stem",
  r"^bn1": "stem.norm",
  r"downsample\.0": "shortcut",
  r"downsample\.1": "shortcut.norm",
  **{rf"^layer{n + 1}": f"stages.{n}" for n in range(4)},
  **{rf"conv{n + 1}": f"layers.{n}" for n in range(3)},
  **{rf"bn{n + 1}": f"layers.{n}.norm" for n in range(3)},
}


class _TransformersConfig(HubConfig):
  fixed: ClassVar[Mapping[str, Any]] = {
    "downsample_in_bottleneck": False,
    "downsample_in_first_stage": False,
    "hidden_act": "relu",
  }


def load_resnet(files: ModelFiles, config: ResNetConfig) -> ResNet:
  """Builds the ResNet of `config` with the weights in `files`.

  Raises:
    WeightsError: They are damaged, or those of another network.
  """
  dropped_stages = (
    rf"(.*stages\.{n}|layer{n + 1})\..*" for n in range(config.stages, 4)
  )
  table = WeightTable(
    renames=_renames(files, config.depth) | {r"running_(mean|var)$": r"\1"},
    layouts={r".*\.kernel": "o i h w -> h w i o"},
    unused=frozenset(
      {r"(classifier|fc)\..*", r".*\.num_batches_tracked", *dropped_stages}
    ),
  )
  return load_weights(
    lambda rngs: ResNet(config, rngs=rngs), files.weights, table
  )


def _renames(files: ModelFiles, depth: int) -> dict[str, str]:
  timm_model = files.read_config().get("architecture")
  if timm_model is None:
    _TransformersConfig.from_json(files.config("resnet"))
    return _TRANSFORMERS_RENAMES
  if timm_model != f"resnet{depth}":
    raise WeightsError(f"{files.name} is a {timm_model}, not a resnet{depth}")
  return _TIMM_RENAMES
