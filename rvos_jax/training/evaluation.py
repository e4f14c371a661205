"""Scores and pictures a run's weights on its task's evaluation examples."""

from operator import itemgetter

import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import PyTree, UInt8

from rvos_jax.training.batches import evaluation_batches, evaluation_stream
from rvos_jax.training.progress import mean_scores
from rvos_jax.training.step import PICTURES, Steps, Weights
from rvos_jax.training.task import Examples, Task


def evaluate(
  task: Task, steps: Steps, mesh: Mesh, weights: Weights, examples: Examples
) -> tuple[dict[str, float], list[UInt8[np.ndarray, "h w 3"]]]:
  """Returns the mean of each score, and pictures of the first examples."""
  scores = []
  predictions: list[PyTree] = []
  for batch in evaluation_batches(examples, task, mesh):
    rows, shown = jax.device_get(steps.evaluate(weights, batch))
    scores.append(rows)
    if len(predictions) < PICTURES:
      predictions += _unstack(shown, min(PICTURES, task.microbatch_size))
  stream = evaluation_stream(examples)
  pictures = [
    task.draw(stream(position), predictions[position])
    for position in range(min(PICTURES, len(examples)))
  ]
  return mean_scores(scores, len(examples)), pictures


def _unstack(batch: PyTree, rows: int) -> list[PyTree]:
  return [jax.tree.map(itemgetter(row), batch) for row in range(rows)]
