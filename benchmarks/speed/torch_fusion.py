"""The fusion network in PyTorch, with all of the paper's parts switched on."""

import functools
import math

import torch
from torch import nn
from torch.nn import functional as F

from benchmarks.speed.torch_layers import (
  Aspp,
  Attention,
  ConvNorm,
  ResNet,
  batch_norm,
  by_name,
  conv,
  join,
  layer_norm,
  linear,
  normalise,
  numbered,
)

_STREAMS = ("appearance", "motion")


def _resize(x, grid):
  return F.interpolate(x, grid, mode="bilinear").to(x.dtype)


def _with_coordinates(x):
  batch, _, side, _ = x.shape
  steps = torch.arange(side, device=x.device) * (2 / side) - 1
  corner = torch.stack(torch.meshgrid(steps, steps, indexing="xy"))
  cell = torch.full_like(corner, 1 / side)
  places = torch.cat([corner, corner + 2 * cell, corner + cell, cell])
  return join(x, places.to(x.dtype).expand(batch, -1, -1, -1))


def _mlp(weights, dropout=0.0):
  first, second = map(linear, numbered(weights["layers"]))
  drop = nn.Dropout(dropout)
  return nn.Sequential(first, nn.GELU(), drop, second, drop)


class _BertLayer(nn.Module):
  def __init__(self, weights, config):
    super().__init__()
    self.attention = Attention(
      weights["attention"],
      config["num_attention_heads"],
      config["attention_probs_dropout_prob"],
    )
    self.mlp = _mlp(weights["mlp"])
    self.norm1 = layer_norm(weights["norm1"], config["layer_norm_eps"])
    self.norm2 = layer_norm(weights["norm2"], config["layer_norm_eps"])
    self.dropout = nn.Dropout(config["hidden_dropout_prob"])

  def forward(self, x, is_token):
    x = self.norm1(x + self.dropout(self.attention(x, is_token)))
    return self.norm2(x + self.dropout(self.mlp(x)))


class _Language(nn.Module):
  def __init__(self, weights, config):
    super().__init__()
    tables = weights["reader"]["embeddings"]
    self.register_buffer("words", tables["word"])
    self.register_buffer("places", tables["position"] + tables["token_type"][0])
    self.first_norm = layer_norm(tables["norm"], config["layer_norm_eps"])
    self.first_norm.requires_grad_(False)
    self.dropout = nn.Dropout(config["hidden_dropout_prob"])
    layers = numbered(weights["reader"]["layers"])
    self.layers = nn.ModuleList(_BertLayer(w, config) for w in layers)
    self.project = linear(weights["project"])
    self.norm = batch_norm(weights["norm"])

  def forward(self, ids, is_token):
    x = self.words[ids] + self.places[: ids.shape[1]]
    x = self.dropout(self.first_norm(x))
    for layer in self.layers:
      x = layer(x, is_token)
    tokens, norm = self.project(x), self.norm
    mean, variance = norm.running_mean, norm.running_var
    if self.training:  # padding has no part in the statistics
      share = is_token[..., None] / is_token.sum()
      mean = (tokens * share).sum((0, 1))
      variance = ((tokens - mean).square() * share).sum((0, 1))
    tokens = (tokens - mean) * (variance + norm.eps).rsqrt()
    return tokens * norm.weight + norm.bias, is_token, x[:, 0]


class _Stream(nn.Module):
  def __init__(self, weights, name, config):
    super().__init__()
    own = weights["encoders"][name]
    self.backbone = ResNet(own["backbone"], config[name])
    self.aspp = Aspp(own["aspp"], config["aspp_rates"])
    self.dropout = nn.Dropout(config["aspp_dropout"])
    self.locate, self.project = conv(own["locate"]), conv(own["project"])
    skips = numbered(weights["skips"])
    self.skips = nn.ModuleList(by_name(conv, each[name]) for each in skips)

  def forward(self, clip):
    """Gives the tokens [b, t, n, d], and the middle frame's skips."""
    batch, frames = clip.shape[:2]
    features = self.backbone(normalise(clip.flatten(0, 1)))
    x = _with_coordinates(self.dropout(self.aspp(features[-1])))
    tokens = self.project(self.locate(x).relu_()).flatten(2).mT
    skips = [
      skip.locate(_with_coordinates(skip.project(x[frames // 2 :: frames])))
      for skip, x in zip(self.skips, features[2::-1], strict=True)
    ]
    return tokens.unflatten(0, (batch, frames)), skips


class _VideoLayer(nn.Module):
  def __init__(self, weights, config):
    super().__init__()
    self.modal = Attention(weights["modal"], config["heads"])
    self.temporal = Attention(weights["temporal"], config["heads"])
    self.mlp = _mlp(weights["mlp"], config["mlp_dropout"])
    for name in ("modal_norm", "temporal_norm", "mlp_norm"):
      self.add_module(name, layer_norm(weights[name]))

  def forward(self, x, count, is_key):
    """`x` has three rows for each clip, each with `count` appearance tokens."""
    x = x + self.modal(self.modal_norm(x), is_key)
    y = self.temporal_norm(x[:, :count]).reshape(len(x) // 3, 3 * count, -1)
    y = self.temporal(y).reshape(len(x), count, -1)
    x = torch.cat([x[:, :count] + y, x[:, count:]], dim=1)
    return x + self.mlp(self.mlp_norm(x))


class _Stage(nn.Module):
  def __init__(self, weights):
    super().__init__()
    self.query, self.merge = linear(weights["query"]), conv(weights["merge"])
    for name in ("from_deeper", "gates", "refine"):
      self.add_module(name, by_name(conv, weights[name]))

  def forward(self, x, skips, summary):
    query = self.query(summary)[..., None, None]
    x = _resize(x, skips[0].shape[2:])
    looks, moves = guided = [
      (skip + self.from_deeper[name](x)) * query
      for name, skip in zip(_STREAMS, skips, strict=True)
    ]
    looks_gated = looks * (1 + self.gates.motion(moves).sigmoid())
    moves_gated = moves * (1 + self.gates.appearance(looks).sigmoid())
    x = self.merge(join(looks_gated, moves_gated))
    return x + self.refine.second(self.refine.first(x.relu()).relu_()), guided


class _PixelHead(nn.Module):
  def __init__(self, weights):
    super().__init__()
    self.narrow = nn.ModuleList(map(conv, numbered(weights["narrow"])))
    self.project = conv(weights["project"])

  def forward(self, stages):
    maps = [
      _resize(narrow(x).relu_(), stages[-1].shape[2:])
      for narrow, x in zip(self.narrow, stages, strict=True)
    ]
    return F.normalize(self.project(join(*maps)).flatten(2).mT.float(), dim=-1)


class Fusion(nn.Module):
  def __init__(self, weights, config):
    super().__init__()
    self.size = config["size"]
    self.language = _Language(weights["language"], config["text"]["bert"])
    self.streams = nn.ModuleList(_Stream(weights, n, config) for n in _STREAMS)
    layer = functools.partial(_VideoLayer, config=config)
    self.mixer = nn.ModuleList(map(layer, numbered(weights["mixer"]["layers"])))
    self.stages = nn.ModuleList(map(_Stage, numbered(weights["stages"])))
    self.head, self.score = ConvNorm(weights["head"]), conv(weights["score"])
    self.pixel_heads = by_name(_PixelHead, weights["alignment"]["streams"])
    self.sentence_head = linear(weights["alignment"]["sentence"])

  def encode(self, frames, flow_pictures):
    """Gives the tokens and the skips, each for both streams."""
    looks, moves = self.streams[0](frames), self.streams[1](flow_pictures)
    return [looks[0], moves[0]], [looks[1], moves[1]]

  def decode(self, tokens, skips, sentence):
    words, is_token, _ = sentence
    count, side = tokens[0].shape[2], skips[0][0].shape[2]
    x = torch.cat([*tokens, words[:, None].expand(-1, 3, -1, -1)], dim=2)
    is_key = F.pad(is_token, (2 * count, 0), value=True)
    x, is_key = x.flatten(0, 1), is_key.repeat_interleave(3, dim=0)
    for layer in self.mixer:
      x = layer(x, count, is_key)
    x = x[1::3, :count].unflatten(1, (side, side)).contiguous()
    x, guided = x.permute(0, 3, 1, 2), []
    for stage, *level in zip(self.stages, *skips, strict=True):
      x, streams = stage(x, level, words[:, 0])
      guided.append(streams)
    logits = self.score(self.head(x).relu_()).float()
    return _resize(logits, (self.size, self.size))[:, 0], guided

  def loss(self, frames, flow_pictures, ids, is_token, target):
    sentence = self.language(ids, is_token)
    logits, guided = self.decode(*self.encode(frames, flow_pictures), sentence)
    looks, moves = (
      self.pixel_heads[name]([streams[index] for streams in guided])
      for index, name in enumerate(_STREAMS)
    )
    meaning = F.normalize(self.sentence_head(sentence[2]).float())[:, None]
    inside = target[:, 2::4, 2::4].flatten(1)[..., None]
    with torch.autocast(logits.device.type, enabled=False):
      return (
        F.binary_cross_entropy_with_logits(logits, target.float())
        + _mismatch(looks, meaning, inside)
        + _mismatch(moves, meaning, inside)
        + _mismatch(looks, moves, inside == inside.mT)
      )

  def optimizer(self, task):
    trained = [p for p in self.parameters() if p.requires_grad]
    return torch.optim.Adam(trained, task["learning_rate"], fused=True)


def _mismatch(first, second, matches):
  cosines = (first @ second.mT).clip(-0.999, 0.999)
  logits = torch.tan(math.pi / 2 * cosines)
  return F.binary_cross_entropy_with_logits(logits, matches.float())
