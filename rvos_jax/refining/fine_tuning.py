"""Fits a refiner to one annotated frame, with the steps that trained it."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable

import jax
import numpy as np
from jax.sharding import Mesh

from rvos_jax.errors import WeightsError
from rvos_jax.models.refiner import Refiner
from rvos_jax.training.batches import train_batches
from rvos_jax.training.mesh import AXES
from rvos_jax.training.refiner import RefinerTask
from rvos_jax.training.refiner.augmentation import Scene, make_example
from rvos_jax.training.refiner.example import Example
from rvos_jax.training.step import Steps
from rvos_jax.variables import named_arrays, with_arrays

# Kept so that a benchmark's videos share one compilation.
_steps_for = functools.lru_cache(maxsize=1)(Steps)


@dataclasses.dataclass(frozen=True)
class _OneScene:
  scene: Scene
  task: RefinerTask

  def __len__(self) -> int:
    return 1

  def make(self, index: int, rng: np.random.Generator) -> Example:
    framing = self.task.network.framing
    return make_example(self.scene, framing, self.task.augmentation, rng)


def fine_tune(
  task: RefinerTask,
  model: Refiner,
  scene: Scene,
  *,
  num_steps: int,
  on_step: Callable[[], object],
) -> Refiner:
  """Returns a copy of `model`, trained on one device on variants of `scene`."""
  task = dataclasses.replace(
    task,
    **dataclasses.asdict(task.fine_tuning),
    num_steps=num_steps,
    microbatches=1,
    data_workers=0,
    # One picture's statistics would not carry over to the rest of its video.
    freeze_batch_norm=True,
  )
  mesh = Mesh([jax.local_devices()[:1]], AXES)
  steps = _steps_for(task, mesh)
  # Through the host, since the steps consume the arrays that they are given.
  state = steps.start(jax.tree.map(np.array, named_arrays(model)))
  batches = train_batches(_OneScene(scene, task), task, mesh, start=0)
  with contextlib.closing(batches):
    for batch in batches:
      state, report = steps.train(state, batch)
      if not report.finite:
        raise WeightsError(
          "fine-tuning diverged; the checkpoint's fine_tuning.learning_rate is"
          " too high"
        )
      on_step()
  # Back the same way, so that inference meets arrays it has compiled for.
  return with_arrays(model, jax.device_put(jax.device_get(state.weights)))
