"""Loads ImageNet weights as transformers and timm publish them."""

from typing import Any

from rvos_jax.errors import WeightsError
from rvos_jax.hub import ModelFiles
from rvos_jax.models.hub_config import HubConfig
from rvos_jax.models.resnet.config import ResNetConfig
from rvos_jax.models.resnet.model import ResNet
from rvos_jax.weights import WeightTable, load_weights


class _TransformersConfig(HubConfig):
  fixed = {  # noqa: RUF012
    "downsample_in_bottleneck": False,
    "downsample_in_first_stage": False,
    "hidden_act": "relu",
  }


def _table(renames: dict[str, str]) -> WeightTable:
  return WeightTable(
    renames={**renames, r"running_(mean|var)$": r"\1"},
    layouts={r".*\.kernel": "o i h w -> h w i o"},
    unused=frozenset({r"(classifier|fc)\..*", r".*\.num_batches_tracked"}),
  )


_TRANSFORMERS_TABLE = _table(
  {
    r"^resnet\.": "",
    r"^embedder\.embedder": "stem",
    r"^encoder\.(stages\.\d)\.layers": r"\1",
    r"\.layer\.": ".layers.",
    r"\.convolution": "",
    r"normalization": "norm",
  }
)
_TIMM_TABLE = _table(
  {
    r"^conv1": "stem",
    r"^bn1": "stem.norm",
    r"downsample\.0": "shortcut",
    r"downsample\.1": "shortcut.norm",
    **{rf"^layer{n + 1}": f"stages.{n}" for n in range(4)},
    **{rf"conv{n + 1}": f"layers.{n}" for n in range(3)},
    **{rf"bn{n + 1}": f"layers.{n}.norm" for n in range(3)},
  }
)


def load_resnet(files: ModelFiles, config: ResNetConfig) -> ResNet:
  """Builds the ResNet of `config` with the weights in `files`.

  Raises:
    WeightsError: They are damaged, or those of another network.
  """
  table = _table_for(files, files.read_config(), config.depth)
  return load_weights(
    lambda rngs: ResNet(config, rngs=rngs), files.weights, table
  )


def _table_for(
  files: ModelFiles, published: dict[str, Any], depth: int
) -> WeightTable:
  if "architecture" not in published:  # timm's key for the kind of model
    _TransformersConfig.from_json(files.config("resnet"))
    return _TRANSFORMERS_TABLE
  if (found := published["architecture"]) != f"resnet{depth}":
    raise WeightsError(f"{files.name} is a {found}, not a resnet{depth}")
  return _TIMM_TABLE
