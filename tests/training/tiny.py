"""A small task with batch norm and dropout."""

import dataclasses
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx

from rvos_jax.errors import InputError
from rvos_jax.layers.dense import Dense
from rvos_jax.training.task import Outputs, Task

SIDE = 4


class Picture(NamedTuple):
  index: np.ndarray
  pixels: np.ndarray
  mask: np.ndarray


@dataclasses.dataclass(frozen=True)
class Noise:
  """The object is wherever red exceeds green. Each picture has its own tint."""

  count: int
  unreadable: int = -1

  def __len__(self):
    return self.count

  def make(self, index, rng):
    if index == self.unreadable:
      raise InputError(f"cannot read picture {index}")
    pixels = np.float32(rng.normal(size=(SIDE, SIDE, 3)) + rng.normal(size=3))
    return Picture(np.int32(index), pixels, pixels[..., 0] > pixels[..., 1])


@dataclasses.dataclass(frozen=True)
class Network:
  width: int = 16
  dropout: float = 0.1


class Block(nnx.Module):
  def __init__(self, inputs, outputs, *, rngs):
    self.dense = Dense(inputs, outputs, use_bias=False, rngs=rngs)
    self.norm = nnx.BatchNorm(outputs, momentum=0.9, rngs=rngs)

  def __call__(self, x):
    return jnp.tanh(self.norm(self.dense(x)))


class Net(nnx.Module):
  def __init__(self, network, *, rngs):
    self.first = Block(3, network.width, rngs=rngs)
    self.second = Block(network.width, network.width, rngs=rngs)
    self.dropout = nnx.Dropout(network.dropout)
    self.head = Dense(network.width, 1, rngs=rngs)

  def __call__(self, pixels, rngs=None):
    features = self.second(self.first(pixels))
    return self.head(self.dropout(features, rngs=rngs))[..., 0]


@dataclasses.dataclass(frozen=True, kw_only=True)
class TinyTask(Task[Net]):
  method = "tiny"
  remat_blocks = (Block,)

  network: Network = Network()
  batch_size: int = 16
  log_every: int = 1
  learning_rate: float = 0.2
  train_first_block: bool = True
  examples: int = 40
  held_out: int = 0
  unreadable: int = -1
  # The step whose update is infinite, though its loss is finite.
  explode_at: int = 0

  def build_model(self, rngs):
    return Net(self.network, rngs=rngs)

  def trainable(self):
    if self.train_first_block:
      return nnx.Param
    return nnx.Not(nnx.PathContains("first"))

  def schedule(self):
    return lambda count: jnp.where(
      count + 1 == self.explode_at, jnp.inf, self.learning_rate * 0.99**count
    )

  def optimizer(self, schedule):
    return optax.sgd(schedule, momentum=0.9)

  def train_examples(self):
    return Noise(self.examples, self.unreadable)

  def eval_examples(self):
    return Noise(self.held_out) if self.held_out else None

  def forward(self, model, batch, rngs):
    logits = model(batch.pixels, rngs)
    loss = optax.sigmoid_binary_cross_entropy(logits, batch.mask).mean((1, 2))
    right = ((logits > 0) == batch.mask).mean((1, 2))
    metrics = {"accuracy": right, "index": batch.index}
    return Outputs(loss, metrics, logits > 0)

  def draw(self, example, prediction):
    channels = example.mask, prediction, np.zeros_like(prediction)
    return np.stack(channels, axis=-1).astype(np.uint8) * 255
