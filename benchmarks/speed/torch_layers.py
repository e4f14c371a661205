"""PyTorch's own layers, sized and filled by the weights that all sides share.

Each function and class takes its part of the nested weights.
"""

import itertools

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F


def nested_weights(path):
  tree = {}
  for name, array in np.load(f"{path}.npz").items():
    *parents, leaf = name.split(".")
    node = tree
    for parent in parents:
      node = node.setdefault(parent, {})
    node[leaf] = torch.from_numpy(array)
  return tree


def numbered(weights):
  return [weights[str(index)] for index in range(len(weights))]


def by_name(build, weights):
  return nn.ModuleDict({name: build(each) for name, each in weights.items()})


def _filled(layer, weight, bias):
  layer.weight = nn.Parameter(weight.contiguous())
  layer.bias = None if bias is None else nn.Parameter(bias)
  return layer


def linear(weights):
  kernel = weights["kernel"]
  layer = nn.Linear(*kernel.shape, device="meta")
  return _filled(layer, kernel.T, weights.get("bias"))


def conv(weights, stride=1, rate=1):
  """A dense layer's weights give a 1x1 convolution."""
  kernel = weights["kernel"]
  kernel = kernel[None, None] if kernel.ndim == 2 else kernel
  size, _, inputs, outputs = kernel.shape
  layer = nn.Conv2d(
    inputs, outputs, size, stride, size // 2 * rate, rate, device="meta"
  )
  return _filled(layer, kernel.permute(3, 2, 0, 1), weights.get("bias"))


def layer_norm(weights, epsilon=1e-5):
  layer = nn.LayerNorm(len(weights["scale"]), epsilon)
  return _filled(layer, weights["scale"], weights["bias"])


def batch_norm(weights):
  layer = nn.BatchNorm2d(len(weights["scale"]))
  layer.running_mean, layer.running_var = weights["mean"], weights["var"]
  return _filled(layer, weights["scale"], weights["bias"])


def normalise(rgb):
  """Takes levels from 0 to 255, with the channels last."""
  mean = torch.tensor((0.485, 0.456, 0.406)).to(rgb.device, non_blocking=True)
  std = torch.tensor((0.229, 0.224, 0.225)).to(rgb.device, non_blocking=True)
  return (rgb / 255 - mean) / std


class ConvNorm(nn.Sequential):
  def __init__(self, weights, stride=1, rate=1):
    super().__init__(conv(weights, stride, rate), batch_norm(weights["norm"]))


def fold_batch_norms(model):
  for layer in [m for m in model.modules() if isinstance(m, ConvNorm)]:
    layer[0] = nn.utils.fuse_conv_bn_eval(*layer)
    del layer[1]


class Block(nn.Module):
  def __init__(self, weights, stride, rates):
    super().__init__()
    self.shortcut = nn.Identity()
    if "shortcut" in weights:
      self.shortcut = ConvNorm(weights["shortcut"], stride)
    layers = []
    for each in numbered(weights["layers"]):
      if len(each["kernel"]) == 1:
        layers += [ConvNorm(each), nn.ReLU(inplace=True)]
      else:
        layers += [ConvNorm(each, stride, next(rates)), nn.ReLU(inplace=True)]
        stride = 1
    self.layers = nn.Sequential(*layers[:-1])

  def forward(self, x):
    return self.layers(x).add_(self.shortcut(x)).relu_()


class ResNet(nn.Module):
  """Takes pictures with the channels last, and gives each stage's features."""

  def __init__(self, weights, config):
    super().__init__()
    self.stem = ConvNorm(weights["stem"], stride=2)
    self.stages = nn.ModuleList()
    plain = [None] * (config["stages"] - len(config["rates"]))
    for index, dilation in enumerate(plain + config["rates"]):
      rates = itertools.cycle(dilation or [1])
      first, *rest = numbered(weights["stages"][str(index)])
      blocks = [Block(first, 1 if dilation or not index else 2, rates)]
      blocks += [Block(each, 1, rates) for each in rest]
      self.stages.append(nn.Sequential(*blocks))

  def forward(self, x):
    x = x.to(self.stem[0].weight.dtype).permute(0, 3, 1, 2)
    features = [F.max_pool2d(self.stem(x).relu_(), 3, 2, 1)]
    for stage in self.stages:
      features.append(stage(features[-1]))
    return features[1:]


class Aspp(nn.Module):
  def __init__(self, weights, rates):
    super().__init__()
    branches = zip(numbered(weights["branches"]), [1, *rates], strict=True)
    self.branches = nn.ModuleList(ConvNorm(w, rate=r) for w, r in branches)
    self.image_level = ConvNorm(weights["image_level"])
    self.mix = ConvNorm(weights["mix"])

  def forward(self, x):
    maps = [branch(x) for branch in self.branches]
    pooled = self.image_level(x.mean((2, 3), keepdim=True))
    return self.mix(join(*maps, pooled.expand_as(maps[0])).relu_()).relu_()


def join(*maps):
  """`torch.cat` alone would leave channels last if one map is not."""
  rows = [x.permute(0, 2, 3, 1) for x in maps]
  return torch.cat(rows, dim=-1).permute(0, 3, 1, 2)


class Attention(nn.Module):
  def __init__(self, weights, heads, dropout=0.0):
    super().__init__()
    parts = [weights[name] for name in ("query", "key", "value")]
    self.qkv = linear(
      {name: torch.cat([p[name] for p in parts], -1) for name in parts[0]}
    )
    self.out = linear(weights["out"])
    self.heads, self.dropout = heads, dropout

  def forward(self, x, is_key=None):
    qkv = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
    mask = None if is_key is None else is_key[:, None, None]
    dropout = self.dropout if self.training else 0.0
    mixed = F.scaled_dot_product_attention(*qkv, mask, dropout)
    return self.out(mixed.transpose(1, 2).flatten(2))
