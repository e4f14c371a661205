"""The device mesh, and where weights and batches lie on it."""

import jax
import numpy as np
from jax.sharding import AbstractMesh, AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from jaxtyping import Int

from rvos_jax.errors import InputError
from rvos_jax.training.settings import Settings

# Weights are copied along DATA and split along WEIGHTS. Examples are split
# along both, so every device computes on its own.
DATA = "data"
WEIGHTS = "weights"
AXES = (DATA, WEIGHTS)


def make_mesh(settings: Settings) -> Mesh:
  """Arranges the devices of all hosts, if the settings divide among them."""
  devices = jax.device_count()
  shards = devices if settings.weight_shards == -1 else settings.weight_shards
  if shards < 1 or devices % shards:
    raise InputError(
      f"weight_shards is {shards}; it must be -1 or divide the number of"
      f" devices, {devices}"
    )
  if settings.batch_size % (settings.microbatches * devices):
    raise InputError(
      f"batch_size is {settings.batch_size}; it must be a multiple of"
      f" microbatches ({settings.microbatches}) times devices ({devices})"
    )
  return jax.make_mesh(
    (devices // shards, shards), AXES, axis_types=(AxisType.Auto,) * 2
  )


def replicated(mesh: Mesh | AbstractMesh) -> NamedSharding:
  return NamedSharding(mesh, P())


def weight_sharding(
  mesh: Mesh | AbstractMesh, shape: tuple[int, ...]
) -> NamedSharding:
  """Splits the longest axis that divides evenly; vectors are not worth it."""
  axes = [i for i, size in enumerate(shape) if size % mesh.shape[WEIGHTS] == 0]
  if len(shape) < 2 or not axes:
    return replicated(mesh)
  longest = max(axes, key=shape.__getitem__)
  return NamedSharding(mesh, P(*[None] * longest, WEIGHTS))


def batch_sharding(mesh: Mesh | AbstractMesh, *, axis: int) -> NamedSharding:
  return NamedSharding(mesh, P(*[None] * axis, AXES))


def host_rows(mesh: Mesh, rows: int) -> Int[np.ndarray, " rows_here"]:
  """Which of a batch's rows lie on this host's devices, in order."""
  sharding = batch_sharding(mesh, axis=0)
  parts = sharding.addressable_devices_indices_map((rows,)).values()
  return np.sort(np.concatenate([np.arange(rows)[part] for part in parts]))
