"""Works on several videos at once. Decoders and NumPy let threads overlap."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

# Beyond this, threads only queue for the interpreter.
_MAX_THREADS = 8


def parallel_map(
  function: Callable[..., T], *arguments: Iterable[Any]
) -> Iterator[T]:
  """Like `map`. After an error, the calls that have not begun are dropped."""
  with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
    yield from threads.map(function, *arguments)
