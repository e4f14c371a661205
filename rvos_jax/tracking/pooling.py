"""Gathers the steps of videos that share a device into batches."""

import collections
import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import jax

from rvos_jax.tracking.batch import Lane, Stepped

# One round of steps runs while the next is queued, so the device stays busy.
_ROUNDS_UNDER_WAY = 2


class StepPool:
  """Steps the lanes of any number of threads.

  Lanes gather for as long as the device is busy, and one caller then dispatches
  them all. So no video waits for another that is decoding, searching or paused.
  """

  def __init__(self, step: Callable[[Sequence[Lane]], list[Stepped]]):
    self._step = step
    self._dispatching = threading.Lock()
    self._waiting = collections.deque[tuple[Sequence[Lane], Future]]()
    self._under_way = collections.deque[object](maxlen=_ROUNDS_UNDER_WAY)

  def __call__(self, lanes: Sequence[Lane]) -> list[Stepped]:
    """Returns once the lanes are dispatched, not once they are computed."""
    if not lanes:
      return []
    answer = Future[list[Stepped]]()
    self._waiting.append((lanes, answer))
    with self._dispatching:
      if not answer.done():
        self._dispatch()
    return answer.result()

  def _dispatch(self) -> None:
    if len(self._under_way) == _ROUNDS_UNDER_WAY:
      jax.block_until_ready(self._under_way.popleft())
    requests = [self._waiting.popleft() for _ in range(len(self._waiting))]
    try:
      stepped = self._step([lane for lanes, _ in requests for lane in lanes])
    except BaseException as error:
      for _, answer in requests:
        answer.set_exception(error)
      raise
    self._under_way.append(stepped[-1][1])
    rest = iter(stepped)
    for lanes, answer in requests:
      answer.set_result(list(itertools.islice(rest, len(lanes))))
