"""The settings that every training config carries."""

import dataclasses
from typing import Any, Literal

from rvos_jax.errors import InputError

_MAY_CHANGE = "may_change"


def may_change(default: Any) -> Any:
  """Declares a field that may have another value when a run resumes."""
  return dataclasses.field(default=default, metadata={_MAY_CHANGE: True})


@dataclasses.dataclass(frozen=True)
class Source:
  """A split that `rvos prepare` wrote."""

  benchmark: str
  split: str


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
  """What the loop needs to know. Each field is a config key."""

  # Where `rvos prepare` wrote: a folder or a gs:// bucket.
  data_dir: str = may_change("~/tensorflow_datasets")
  # A work folder or one step's folder whose weights start this run, in place
  # of the task's own initial weights.
  init_from: str = ""
  seed: int = 0

  # Optimiser updates.
  num_steps: int = may_change(dataclasses.MISSING)
  # Examples in one update, over all devices, hosts and microbatches.
  batch_size: int
  # Passes whose gradients one update averages. Batch norm sees one at a time.
  microbatches: int = 1
  # Normalise with the stored statistics, and leave them as they are.
  freeze_batch_norm: bool = False
  # The dtype of parameters named `kernel` during a pass. Weights stay float32.
  compute_dtype: Literal["float32", "bfloat16"] = "float32"

  # Over how many devices each weight and its optimiser state are split: 1 is
  # plain data parallelism, and -1 splits them over all devices.
  weight_shards: int = may_change(1)
  # Recompute the task's `remat_blocks` in the backward pass, to save memory.
  remat: bool = may_change(False)
  # Processes per host that make examples; with 0, threads do.
  data_workers: int = may_change(0)

  # In steps. Each also happens after the last step.
  log_every: int = may_change(50)
  eval_every: int = may_change(1000)
  checkpoint_every: int = may_change(1000)
  keep_checkpoints: int = may_change(3)

  def __post_init__(self) -> None:
    least = {
      "seed": 0,
      "num_steps": 1,
      "batch_size": 1,
      "microbatches": 1,
      "data_workers": 0,
      "log_every": 1,
      "eval_every": 1,
      "checkpoint_every": 1,
      "keep_checkpoints": 1,
    }
    for name, limit in least.items():
      if (value := getattr(self, name)) < limit:
        raise InputError(f"{name} must be at least {limit}, not {value}")

  @classmethod
  def changeable(cls) -> frozenset[str]:
    """The fields that this class or a base declares with `may_change`."""
    return frozenset(
      field.name
      for base in filter(dataclasses.is_dataclass, cls.__mro__)
      for field in dataclasses.fields(base)
      if _MAY_CHANGE in field.metadata
    )

  @property
  def microbatch_size(self) -> int:
    return self.batch_size // self.microbatches
