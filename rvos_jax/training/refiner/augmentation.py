"""Makes examples of an annotated frame, for training and for fine-tuning."""

import dataclasses

import numpy as np
from jaxtyping import UInt8

from rvos_jax.flow import Magnitude
from rvos_jax.masks import Mask, stack_masks
from rvos_jax.models.refiner import Framing
from rvos_jax.models.refiner.views import Box, Window, size_of
from rvos_jax.training.refiner.example import Example
from rvos_jax.training.refiner.settings import Augmentation
from rvos_jax.training.refiner.synthetic_motion import synthesise_magnitude
from rvos_jax.video import Frame


@dataclasses.dataclass(frozen=True)
class Scene:
  """A frame with one object, whose mask is not empty.

  Without a `magnitude`, each example gets a synthetic one.
  """

  image: Frame
  mask: Mask
  magnitude: Magnitude | None = None
  void: Mask = dataclasses.field(default_factory=Mask.empty)


def make_example(
  scene: Scene,
  framing: Framing,
  augmentation: Augmentation,
  rng: np.random.Generator,
) -> Example:
  """Jitters the true box, then zooms, crops and flips."""
  target, void = _levels(scene)
  box = jitter(np.array(scene.mask.box), augmentation.box_jitter, rng)
  view = Window.around(box, size_of(scene.image), framing).crop(
    rng.uniform(*augmentation.zooms), augmentation.crop, place=rng.random(2)
  )
  flip = rng.random() < 0.5
  magnitude = scene.magnitude
  if rng.random() < augmentation.motionless:
    magnitude = np.zeros_like(target)
  elif magnitude is None:
    magnitude = synthesise_magnitude(target, rng)
  example = Example(
    view.inputs(scene.image, magnitude, box), view.cut(target), view.cut(~void)
  )
  return Example(*map(np.fliplr, example)) if flip else example


def jitter(box: Box, fraction: float, rng: np.random.Generator) -> Box:
  """Moves each edge by up to `fraction` of the box's width or height."""
  return box + np.tile(box[2:] - box[:2], 2) * rng.uniform(-1, 1, 4) * fraction


def _levels(scene: Scene) -> UInt8[np.ndarray, "2 h w"]:
  height, width, _ = scene.image.shape
  return stack_masks([scene.mask, scene.void], height, width) * np.uint8(255)
