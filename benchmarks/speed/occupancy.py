"""Tells how much of a run is spent in the networks, without stalling it."""

import contextlib
import functools
import os
import pathlib
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import jax

_JITTED = type(jax.jit(lambda: None))
_COMPILED = "/jax/core/compile/backend_compile_duration"


class Occupancy:
  """Watches the jitted functions of the modules of rvos_jax imported so far.

  A call occupies the device from its dispatch until a thread sees its result.
  """

  def __init__(self) -> None:
    self._watcher = ThreadPoolExecutor(max_workers=1)
    self._calls: list[tuple[float, float, Future[float]]] = []
    self._last_compiled = 0.0
    self._is_inside = False
    self.preparing_processor = 0.0  # the callers' CPU seconds in first calls
    jax.monitoring.register_event_duration_secs_listener(self._on_event)
    for name, module in list(sys.modules.items()):
      if name.startswith("rvos_jax."):
        for attribute, value in list(vars(module).items()):
          if isinstance(value, _JITTED):
            setattr(module, attribute, self._watched(value))

  def totals(self) -> tuple[float, float]:
    """Seconds in the networks, and further seconds preparing their programs."""
    running, both = [], []
    for called, dispatched, done in self._calls:
      running.append((dispatched, done.result()))
      both.append((called, done.result()))
    return _covered(running), _covered(both) - _covered(running)

  def _on_event(self, event: str, *_: Any, **__: Any) -> None:
    if event == _COMPILED:  # or read from the cache
      self._last_compiled = time.perf_counter()

  def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
      if self._is_inside:  # being traced for another
        return function(*args, **kwargs)
      called, self._is_inside = time.perf_counter(), True
      processor = time.thread_time()
      try:
        result = function(*args, **kwargs)
      finally:
        self._is_inside = False
      if self._last_compiled > called:
        self.preparing_processor += time.thread_time() - processor
      done = self._watcher.submit(_ready_at, jax.tree.leaves(result))
      self._calls.append((called, max(called, self._last_compiled), done))
      return result

    return call


def processor_seconds_outside_xla() -> float | None:
  """On a CPU, work that hides behind the networks still takes their cores."""
  threads = list(pathlib.Path("/proc/self/task").glob("*/stat"))
  ticks = 0
  for path in threads:
    with contextlib.suppress(OSError):
      name, _, fields = path.read_text().rpartition(")")
      if "XLA" in name:
        ticks += sum(map(int, fields.split()[11:13]))  # user and system
  if not ticks:
    return None
  return time.process_time() - ticks / os.sysconf("SC_CLK_TCK")


def _ready_at(arrays: list[jax.Array]) -> float:
  # A call's outputs are ready together, but the next may have used some up.
  for array in reversed(arrays):
    with contextlib.suppress(RuntimeError):
      array.block_until_ready()
      break
  return time.perf_counter()


def _covered(intervals: list[tuple[float, float]]) -> float:
  total = reached = 0.0
  for start, end in sorted(intervals):
    total += max(end - max(start, reached), 0)
    reached = max(reached, end)
  return total
