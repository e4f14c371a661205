import itertools
import threading
import time

import pytest

from rvos_jax.background import in_background, prefetch


def test_prefetch_keeps_order_and_works_on_another_thread():
  items = list(prefetch((i, threading.get_ident()) for i in range(50)))
  assert [i for i, _ in items] == list(range(50))
  assert threading.get_ident() not in {thread for _, thread in items}


def test_prefetch_raises_after_the_good_items():
  items = prefetch(1 / n for n in (1, 2, 0, 4))
  assert [next(items), next(items)] == [1, 0.5]
  with pytest.raises(ZeroDivisionError):
    next(items)


def test_prefetch_runs_a_bounded_way_ahead_and_closes_its_source():
  made, ahead = [], threading.Event()

  def count():
    for i in itertools.count():
      made.append(threading.current_thread())
      if i == 3:
        ahead.set()
      yield i

  source = count()
  items = prefetch(source, depth=3)
  assert next(items) == 0
  assert ahead.wait(30)
  time.sleep(0.05)
  items.close()
  assert len(made) == 4
  assert not made[0].is_alive()
  assert next(source, "closed") == "closed"


def test_in_background_is_ordered_bounded_and_finishes():
  done = []

  def consume(item):
    time.sleep(0.002)
    done.append(item)

  with in_background(consume, depth=2) as submit:
    for item in range(20):
      submit(item)
      assert len(done) >= item - 1
  assert done == list(range(20))


@pytest.mark.parametrize("items", [[1, 0], [0, 1, 1, 1, 1]])
def test_in_background_raises_its_consumers_errors(items):
  with (
    pytest.raises(ZeroDivisionError),
    in_background(lambda item: 1 / item) as submit,
  ):
    for item in items:
      submit(item)
