"""Tells which videos of a split are on disk."""

import pathlib
from collections.abc import Callable, Iterable

from rvos_jax.errors import InputError


class AbsentSplitError(InputError):
  """A split is listed, but none of its videos is on disk."""


def present_and_missing(
  listed: Iterable[str],
  is_present: Callable[[str], bool],
  *,
  root: pathlib.Path,
  split: str,
) -> tuple[tuple[str, ...], tuple[str, ...]]:
  """Parts the videos of a split, keeping their order and dropping repeats."""
  found = {name: is_present(name) for name in listed}
  if not any(found.values()):
    raise AbsentSplitError(
      f"none of the {len(found)} videos of the {split} split is in {root}"
    )
  return (
    tuple(name for name in found if found[name]),
    tuple(name for name in found if not found[name]),
  )
