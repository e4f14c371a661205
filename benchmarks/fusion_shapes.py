"""A config for clips in which only motion tells which shape is meant.

  rvos train benchmarks/fusion_shapes.py --workdir runs/shapes
  rvos train benchmarks/fusion_shapes.py --workdir runs/shapes_still \\
    --config.network.use_motion=False

Two identical shapes move in opposite directions, and the sentence names one:
"the square moving left". Flow is estimated from the pixels, by DIS.

Each evaluation clip is also played backwards, where the same sentence means the
other shape. A network without motion cannot see the order of frames, so it
draws one mask for both, and its mean IoU cannot pass 0.5.
"""

import dataclasses

import cv2
import numpy as np

from rvos_jax.flow import Dis
from rvos_jax.models.bert import BertConfig
from rvos_jax.models.fusion import FusionConfig, TextConfig
from rvos_jax.models.resnet import ResNetConfig
from rvos_jax.training.config import to_config
from rvos_jax.training.fusion import FusionTask
from rvos_jax.training.fusion.augmentation import Scene, make_example
from rvos_jax.training.fusion.settings import UNCHANGED
from rvos_jax.training.fusion.tokens import open_tokenizer
from rvos_jax.training.settings import Source
from rvos_jax.video.array import ArrayVideo

SIZE = 64
# Rows, then columns.
DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
# The network sees the first three, and the last gives the third its flow.
TIMES = (-1, 0, 1, 2)
FASTEST = 3  # pixels a frame
# No seed of a run gives these clips.
HELD_OUT_SEED = 2**64


def texture(side, rng):
  blotches = cv2.resize(rng.normal(size=(side // 3, side // 3)), (side, side))
  levels = rng.uniform(40, 215, size=3) + 25 * blotches[..., None]
  return levels.clip(0, 255).astype(np.uint8)


def two_corners(side, rng):
  """Shapes placed here stay in the picture, and apart on the middle frame."""
  margin = FASTEST * max(TIMES)
  while True:
    corners = rng.integers(margin, SIZE - side - margin + 1, size=(2, 2))
    if abs(corners[0] - corners[1]).max() >= side + FASTEST:
      return corners


def moving_shapes(rng, *, backwards=False):
  kind = rng.choice(["square", "disc"])
  direction = rng.choice(list(DIRECTIONS))
  side = int(rng.integers(14, 21))
  radii = np.hypot(*np.indices((side, side)) - (side - 1) / 2)
  outline = (radii <= side / 2) | (kind == "square")
  ground, skin = texture(SIZE, rng), texture(side, rng)
  corners = two_corners(side, rng)
  velocity = np.array(DIRECTIONS[direction]) * rng.integers(2, FASTEST + 1)

  def place(shape, time):
    moved = velocity * (-1) ** shape * (-time if backwards else time)
    top, left = corners[shape] + moved
    return np.s_[top : top + side, left : left + side]

  frames = np.stack([ground] * len(TIMES))
  for frame, time in zip(frames, TIMES, strict=True):
    for shape in range(2):
      frame[place(shape, time)][outline] = skin[outline]
  mask = np.zeros((SIZE, SIZE), bool)
  mask[place(int(backwards), 0)] = outline
  flows = np.stack([pair.forward for pair in Dis().flows(ArrayVideo(frames))])
  return Scene(frames[:3], flows, f"the {kind} moving {direction}", mask)


@dataclasses.dataclass(frozen=True)
class Clips:
  """A new clip for each training example, or a fixed set for evaluation."""

  network: FusionConfig
  held_out: bool

  def __len__(self):
    return 512

  def make(self, index, rng):
    if self.held_out:
      rng = np.random.default_rng([HELD_OUT_SEED, index // 2])
    scene = moving_shapes(rng, backwards=bool(index % 2))
    tokenize = open_tokenizer(self.network.text)
    return make_example(scene, self.network.size, tokenize, UNCHANGED, rng)


class ShapesTask(FusionTask):
  def with_data(self):
    return dataclasses.replace(self, flow=Dis().settings)

  def train_examples(self):
    return Clips(self.network, held_out=False)

  def eval_examples(self):
    return Clips(self.network, held_out=True)


def get_config():
  backbone = ResNetConfig(depth=18, width=8, stages=3)
  sizes = BertConfig(vocab_size=1024, hidden_size=32)
  task = ShapesTask(
    network=FusionConfig(
      size=SIZE,
      appearance=backbone,
      motion=backbone,
      text=TextConfig(model="", encoder="lstm", bert=sizes, length=5),
      width=24,
      heads=2,
      aspp_rates=(1,),
      transformer_layers=1,
    ),
    train_data=(Source("generated", "train"),),
    learning_rate=1e-3,
    num_steps=1000,
    batch_size=8,
    eval_every=500,
  )
  return to_config(task)
