"""The network after its ResNets and ASPP, in PyTorch, as the paper lays it out.

It joins what the model keeps apart for speed, and shares only its weights.
"""

import numpy as np
import torch
from torch.nn import functional

STREAMS = ("appearance", "motion")


def tensor(x):
  return torch.tensor(np.asarray(x))


def linear(layer, x):
  y = x @ tensor(layer.kernel[...])
  return y if layer.bias is None else y + tensor(layer.bias[...])


def conv1(layer, x):
  return linear(layer, x.movedim(1, -1)).movedim(-1, 1)


def conv3(layers, x):
  """One convolution, whose input channels are those of `layers` in turn."""
  kernel = torch.cat([tensor(each.kernel[...]) for each in layers], 2)
  bias = getattr(layers[0], "bias", None)
  bias = None if bias is None else tensor(bias[...])
  return functional.conv2d(x, kernel.permute(3, 2, 0, 1), bias, padding=1)


def batch_norm(norm, x):
  parts = (norm.mean, norm.var, norm.scale, norm.bias)
  return functional.batch_norm(x, *(tensor(each[...]) for each in parts))


def layer_norm(norm, x):
  scale, bias = tensor(norm.scale[...]), tensor(norm.bias[...])
  return functional.layer_norm(x, scale.shape, scale, bias)


def resize(x, side):
  return functional.interpolate(x, side, mode="bilinear")


def located(x):
  n = x.shape[-1]
  cells = torch.zeros(8, n, n)
  for row, column in np.ndindex(n, n):
    x0, x1 = 2 * column / n - 1, 2 * (column + 1) / n - 1
    y0, y1 = 2 * row / n - 1, 2 * (row + 1) / n - 1
    values = [x0, y0, x1, y1, (x0 + x1) / 2, (y0 + y1) / 2, 1 / n, 1 / n]
    cells[:, row, column] = torch.tensor(values)
  return torch.cat([x, cells.expand(len(x), -1, -1, -1)], 1)


def attention(layer, x):
  heads = (
    linear(each, x).unflatten(-1, (layer.heads, -1)).transpose(1, 2)
    for each in (layer.query, layer.key, layer.value)
  )
  mixed = functional.scaled_dot_product_attention(*heads)
  return linear(layer.out, mixed.transpose(1, 2).flatten(2))


def transformer(model, words, pyramids):
  tokens = [words.expand(3, -1, -1)]
  for name in STREAMS:
    encoder = model.encoders[name]
    x = conv3([encoder.locate], located(pyramids[name])).relu()
    tokens.append(conv1(encoder.project, x).flatten(2).mT)
  x = torch.cat(tokens, 1)
  appearance = slice(len(words), len(words) + tokens[1].shape[1])
  for layer in model.mixer.layers:
    x = x + attention(layer.modal, layer_norm(layer.modal_norm, x))
    y = x[:, appearance].flatten(0, 1)[None]
    y = y + attention(layer.temporal, layer_norm(layer.temporal_norm, y))
    x[:, appearance] = y[0].unflatten(0, (3, -1))
    hidden = linear(layer.mlp.layers[0], layer_norm(layer.mlp_norm, x))
    x = x + linear(layer.mlp.layers[1], functional.gelu(hidden))
  return x[1:2, appearance].mT.unflatten(2, pyramids["appearance"].shape[2:])


def guided_stage(stage, skips, levels, deeper, sentence):
  query = linear(stage.query, sentence)[:, None, None]
  guided = {}
  for name, level in levels.items():
    own = located(conv1(skips[name].project, level))
    joined = torch.cat([own, resize(deeper, level.shape[-1])], 1)
    layers = [skips[name].locate, stage.from_deeper[name]]
    guided[name] = query * conv3(layers, joined)
  gates = {k: conv1(stage.gates[k], v).sigmoid() for k, v in guided.items()}
  gated = [
    (1 + gates["motion"]) * guided["appearance"],
    (1 + gates["appearance"]) * guided["motion"],
  ]
  z = conv3([stage.merge], torch.cat(gated, 1))
  inner = conv3([stage.refine.first], z.relu()).relu()
  return z + conv3([stage.refine.second], inner), guided


def run(model, states, features):
  """Returns logits and embeddings for one example.

  Args:
    model: Holds the weights.
    states: BERT's, without padding.
    features: By stream, the three frames' first three levels and ASPP's output.
  """
  size, states = model.config.size, tensor(states)
  maps = {k: [tensor(x).movedim(-1, 1) for x in features[k]] for k in STREAMS}
  language = model.language
  words = batch_norm(language.norm, linear(language.project, states))
  x = transformer(model, words, {k: v[-1] for k, v in maps.items()})
  stages = []
  for stage, skips, i in zip(model.stages, model.skips, (2, 1, 0), strict=True):
    levels = {name: maps[name][i][1:2] for name in STREAMS}
    x, guided = guided_stage(stage, skips, levels, x, words[0])
    stages.append(guided)
  x = batch_norm(model.head.norm, conv3([model.head], x)).relu()
  logits = resize(conv1(model.score, x), size)[0, 0]

  embeddings = {"sentence": linear(model.alignment.sentence, states[0])}
  for name, head in model.alignment.streams.items():
    parts = [
      resize(conv1(narrow, guided[name]).relu(), size // 4)
      for narrow, guided in zip(head.narrow, stages, strict=True)
    ]
    embeddings[name] = linear(
      head.project, torch.cat(parts, 1)[0].movedim(0, 2)
    )
  units = {k: functional.normalize(v, dim=-1) for k, v in embeddings.items()}
  return logits, units
