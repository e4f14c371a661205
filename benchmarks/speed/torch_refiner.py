"""The refiner in PyTorch."""

import torch
from torch import nn
from torch.nn import functional as F

from benchmarks.speed.torch_layers import Aspp, ResNet, conv, normalise


class Refiner(nn.Module):
  def __init__(self, weights, config):
    super().__init__()
    backbone = config["backbone"]
    self.backbone = ResNet(weights["backbone"], backbone)
    self.aspp = Aspp(weights["aspp"], config["aspp_rates"])
    self.score = conv(weights["score"])
    self.stride = 2 << (backbone["stages"] - len(backbone["rates"]))

  def forward(self, inputs):
    colours, cues = inputs.float().split([3, 2], dim=-1)
    x = torch.cat([normalise(colours), cues * (4 / 255)], dim=-1)
    logits = self.score(self.aspp(self.backbone(x)[-1])).float()
    size = [self.stride * side + 1 for side in logits.shape[2:]]
    logits = F.pad(logits, (0, 1, 0, 1), mode="replicate")
    logits = F.interpolate(logits, size, mode="bilinear", align_corners=True)
    return logits[:, 0, : inputs.shape[1], : inputs.shape[2]]

  def loss(self, inputs, target, weight):
    weight = weight / 255
    losses = F.binary_cross_entropy_with_logits(
      self(inputs), target / 255, weight, reduction="none"
    )
    return (losses.sum((1, 2)) / weight.sum((1, 2)).clip(1)).mean()

  def optimizer(self, task):
    kernels = [p for p in self.parameters() if p.ndim > 1]
    groups = [
      {"params": kernels, "weight_decay": task["weight_decay"]},
      {"params": [p for p in self.parameters() if p.ndim == 1]},
    ]
    return torch.optim.SGD(groups, task["learning_rate"], 0.9, fused=True)
