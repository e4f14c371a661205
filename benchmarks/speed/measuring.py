"""What a side uses in its own process. It needs only NumPy."""

import dataclasses
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

START_VARIABLE = "SPEED_SIDE_START"


class CannotRunError(Exception):
  """Marks a side or a row as not timed, with the reason."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Measurement:
  seconds: float | None = None  # warm, for one unit of the case
  cold_seconds: float | None = None  # the first time, with any compilation
  output: np.ndarray | None = None  # has to agree with the peers'
  flops: float | None = None  # done in `seconds`; a multiply-add is two
  dtype: str = "float32"  # of the matrix products
  notes: dict[str, Any] = dataclasses.field(default_factory=dict)


def seconds_since_start() -> float:
  """Since this side's process was started, so with all its imports."""
  return time.time() - float(os.environ[START_VARIABLE])


def seconds_of(call: Callable[[], object]) -> float:
  """`call` has to wait for its device."""
  start = time.perf_counter()
  call()
  return time.perf_counter() - start


def cold_and_warm(
  call: Callable[[], object], repeats: int = 3
) -> tuple[float, float]:
  """The time of the first call, and the median of those after it."""
  cold, *warm = (seconds_of(call) for _ in range(1 + repeats))
  return cold, statistics.median(warm)
