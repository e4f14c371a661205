"""Turns a request to stop into a step at which all hosts save."""

import contextlib
import signal
from collections.abc import Callable, Iterator

import jax
from jax.experimental import multihost_utils

_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@contextlib.contextmanager
def stop_requests() -> Iterator[Callable[[int], bool]]:
  """Gives a function to ask, after every step, whether to save and stop."""
  if jax.distributed.is_initialized():
    # JAX's own handler tells all hosts of a SIGTERM to any one of them.
    yield multihost_utils.reached_preemption_sync_point
    return
  requested = False

  def request(*_: object) -> None:
    nonlocal requested
    requested = True
    # A second Ctrl-C does not wait for the step to end.
    signal.signal(signal.SIGINT, signal.default_int_handler)

  earlier = {number: signal.signal(number, request) for number in _SIGNALS}
  try:
    yield lambda step: requested
  finally:
    for number, handler in earlier.items():
      signal.signal(number, handler)
