"""Turns a clip of any size into a training example."""

import re
from typing import NamedTuple

import cv2
import numpy as np
from jaxtyping import Bool, Float32, UInt8

from rvos_jax.flow import flow_picture
from rvos_jax.models.fusion.letterbox import Letterbox
from rvos_jax.training.fusion.example import Example
from rvos_jax.training.fusion.settings import Augmentation
from rvos_jax.training.fusion.tokens import Tokenizer

_HANDED = re.compile(r"left|right|clockwise", re.IGNORECASE)
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)

Pictures = UInt8[np.ndarray, "n size size 3"]


class Scene(NamedTuple):
  """A frame between two neighbours, a sentence, and the frame's mask."""

  frames: UInt8[np.ndarray, "3 h w 3"]
  flows: Float32[np.ndarray, "3 h w 2"] | None
  sentence: str
  mask: Bool[np.ndarray, "h w"]

  def mirrored(self) -> "Scene":
    flows = self.flows
    if flows is not None:
      flows = flows[:, :, ::-1] * np.array([-1, 1], np.float32)
    frames, mask = self.frames[:, :, ::-1], self.mask[:, ::-1]
    return Scene(frames, flows, self.sentence, mask)


def with_neighbours(
  frame: int, length: int, reach: int, rng: np.random.Generator
) -> list[int]:
  """Returns an earlier frame, `frame` and a later one, within the video."""
  back, ahead = rng.integers(1, reach, size=2, endpoint=True).tolist()
  return [max(frame - back, 0), frame, min(frame + ahead, length - 1)]


def make_example(
  scene: Scene,
  size: int,
  tokenize: Tokenizer,
  augmentation: Augmentation,
  rng: np.random.Generator,
) -> Example:
  may_mirror = augmentation.mirror and not _HANDED.search(scene.sentence)
  if may_mirror and rng.random() < 0.5:
    scene = scene.mirrored()
  flows = () if scene.flows is None else scene.flows
  height, width = scene.mask.shape
  letterbox = Letterbox(height, width, size)
  pictures = np.stack(
    [letterbox.picture(x) for x in (*scene.frames, *map(flow_picture, flows))]
  )
  shown = (slice(None), *letterbox.region)
  pictures[shown] = _recolour(pictures[shown], augmentation, rng)
  pictures, target = _move(
    pictures, letterbox.mask(scene.mask), augmentation, rng
  )
  flow_pictures = None if scene.flows is None else pictures[3:]
  return Example(pictures[:3], flow_pictures, *tokenize(scene.sentence), target)


def _recolour(
  pictures: Pictures, limits: Augmentation, rng: np.random.Generator
) -> Pictures:
  """Keeps hues, and so the directions that pictures of flow show."""
  brightness, contrast, saturation = (
    rng.uniform(1 - limit, 1 + limit)
    for limit in (limits.brightness, limits.contrast, limits.saturation)
  )
  x = pictures.astype(np.float32) * brightness
  grey = (x @ _LUMA)[..., None]
  mean = grey.mean(axis=(1, 2), keepdims=True)
  x = mean + contrast * (grey + saturation * (x - grey) - mean)
  return np.rint(x).clip(0, 255).astype(np.uint8)


def _move(
  pictures: Pictures,
  mask: Bool[np.ndarray, "size size"],
  limits: Augmentation,
  rng: np.random.Generator,
) -> tuple[Pictures, Bool[np.ndarray, "size size"]]:
  size = len(mask)
  zoom = limits.zoom ** rng.uniform(-1, 1)
  shift = size * limits.shift * rng.uniform(-1, 1, size=2)
  matrix = np.c_[zoom * np.eye(2), shift + (1 - zoom) * (size - 1) / 2]

  def move(canvas: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(canvas, matrix, (size, size))

  return np.stack(list(map(move, pictures))), move(mask * np.uint8(255)) > 127
