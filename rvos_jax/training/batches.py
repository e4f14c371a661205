"""Global batches through Grain, as a function of the seed and the step alone.

No iterator state is saved, so a run resumes on any number of hosts. Each host
makes only the rows that its own devices hold.
"""

import contextlib
import functools
import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator

import grain
import jax
import numpy as np
from jax.sharding import Mesh
from jaxtyping import Int

from rvos_jax.training.mesh import batch_sharding, host_rows
from rvos_jax.training.settings import Settings
from rvos_jax.training.task import Batch, Example, Examples

_THREADS = 4


class Stream:
  """Shuffled epochs without end, in which a position decides its example."""

  def __init__(self, examples: Examples, seed: int):
    self._examples = examples
    self._seed = seed
    self._order = grain.MapDataset.range(len(examples)).shuffle(seed).repeat()

  def __call__(self, position: int) -> Example:
    rng = np.random.default_rng([self._seed, position])
    return self._examples.make(self._order[position], rng)


def evaluation_stream(examples: Examples) -> Stream:
  # Shuffled, so that the first examples, which are drawn, are a fair sample.
  return Stream(examples, seed=0)


def train_batches(
  examples: Examples, settings: Settings, mesh: Mesh, *, start: int
) -> Generator[Batch, None, None]:
  """Yields the batches after `start` updates, as [microbatches, rows, ...]."""
  return _batches(
    Stream(examples, settings.seed),
    range(start, settings.num_steps),
    (settings.microbatches, settings.microbatch_size),
    mesh,
    settings.data_workers,
  )


def evaluation_batches(
  examples: Examples, settings: Settings, mesh: Mesh
) -> Generator[Batch, None, None]:
  """Yields every example once, then repeats some to fill the last batch."""
  return _batches(
    evaluation_stream(examples),
    range(math.ceil(len(examples) / settings.microbatch_size)),
    (settings.microbatch_size,),
    mesh,
    settings.data_workers,
  )


def _batches(
  stream: Callable[[int], Example],
  numbers: range,
  shape: tuple[int, ...],
  mesh: Mesh,
  workers: int,
) -> Generator[Batch, None, None]:
  size = math.prod(shape)
  here = np.arange(size).reshape(shape)[..., host_rows(mesh, shape[-1])]
  threads = 1 if workers else _THREADS
  dataset = (
    grain.MapDataset.range(numbers.start * size, numbers.stop * size, size)
    .map(functools.partial(_stack, stream, here))
    .to_iter_dataset(grain.ReadOptions(threads, prefetch_buffer_size=threads))
    .mp_prefetch(grain.MultiprocessingOptions(workers), _follow_the_trainer)
  )
  sharding = batch_sharding(mesh, axis=len(shape) - 1)
  with contextlib.closing(iter(dataset)) as iterator:
    for rows in iterator:
      yield jax.make_array_from_process_local_data(sharding, rows)


def _stack(
  stream: Callable[[int], Example], offsets: Int[np.ndarray, "*b"], first: int
) -> Example:
  examples = [stream(first + int(offset)) for offset in offsets.flat]
  return jax.tree.map(
    lambda *rows: np.stack(rows).reshape(offsets.shape + np.shape(rows[0])),
    *examples,
  )


def _follow_the_trainer(index: int, count: int) -> None:
  """Makes a worker live as long as the training process, and no longer."""
  del index, count

  def exit_when_orphaned() -> None:
    if trainer := multiprocessing.parent_process():
      trainer.join()
      os._exit(1)

  threading.Thread(target=exit_when_orphaned, daemon=True).start()
  # Schedulers and terminals signal the workers too, but a step has to finish.
  signal.signal(signal.SIGTERM, signal.SIG_IGN)
  signal.signal(signal.SIGINT, signal.SIG_IGN)
