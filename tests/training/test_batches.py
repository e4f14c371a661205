import numpy as np

from rvos_jax.training.batches import train_batches
from rvos_jax.training.mesh import make_mesh
from tests.training import tiny


def rows(start=0, **settings):
  """The index and the first pixel of each example of a run, in order."""
  task = tiny.TinyTask(**{"num_steps": 5} | settings)
  batches = list(
    train_batches(task.train_examples(), task, make_mesh(task), start=start)
  )
  indices = np.ravel([batch.index for batch in batches])
  pixels = np.array([batch.pixels for batch in batches])
  return indices.tolist(), pixels[..., 0, 0, 0].ravel().tolist()


def test_each_epoch_is_shuffled_and_augmented_anew():
  indices, pixels = rows()
  first, second = indices[:40], indices[40:]
  assert sorted(first) == sorted(second) == list(range(40))
  assert sorted(first) != first != second
  assert len(set(pixels)) == 80


def test_the_seed_and_the_position_alone_decide_an_example():
  indices, pixels = rows()
  assert rows(start=3) == (indices[48:], pixels[48:])
  assert rows(batch_size=40, num_steps=2, microbatches=4) == (indices, pixels)
  other_indices, other_pixels = rows(seed=1)
  assert other_indices != indices
  assert not set(other_pixels) & set(pixels)
