import contextlib
import functools
import itertools
import threading
import time

import pytest

from rvos_jax.background import prefetch
from rvos_jax.methods.base import MethodBar
from rvos_jax.spreading import spread

here = threading.local()


@contextlib.contextmanager
def place(name):
  here.name = name
  yield
  del here.name


PLACES = [functools.partial(place, name) for name in "ab"]


def test_tasks_and_their_helpers_run_side_by_side_in_their_places():
  both = threading.Barrier(2, timeout=30)

  def work(item):
    both.wait()
    return {here.name, *prefetch(here.name for _ in range(2))}

  assert dict(spread(work, [0, 1], PLACES)) == {0: {"a"}, 1: {"b"}}


def test_items_are_taken_only_as_places_fall_free():
  items = itertools.count()
  with contextlib.closing(spread(str, items, PLACES)) as results:
    for item, result in itertools.islice(results, 5):
      assert result == str(item)
  assert next(items) <= 5 + len(PLACES)


def test_an_error_stops_the_other_tasks_and_waits_for_them():
  has_begun, ends = threading.Event(), []

  def work(item):
    if item == "bad":
      assert has_begun.wait(30)
      raise ZeroDivisionError
    try:
      with MethodBar(shown=True) as bar:
        for _ in range(3000):
          has_begun.set()
          bar.update()
          time.sleep(0.01)
    except KeyboardInterrupt:
      ends.append(item)

  with pytest.raises(ZeroDivisionError):
    list(spread(work, ["slow", "bad", "never"], PLACES))
  assert ends == ["slow"]
