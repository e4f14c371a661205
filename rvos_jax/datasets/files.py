"""Finds and reads a benchmark's small files, naming any that is damaged."""

import contextlib
import json
import pathlib
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from rvos_jax.errors import InputError
from rvos_jax.video.pictures import list_pictures

_DAMAGE = (
  *(ArithmeticError, AttributeError, LookupError, OSError, TypeError),
  *(ValueError, yaml.YAMLError, zlib.error),
)


@contextlib.contextmanager
def reading(place: object, *also: type[Exception]) -> Iterator[None]:
  """Turns the errors of parsing a file into an InputError that names it."""
  damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
  try:
    yield
  except InputError:
    raise
  except KeyError as error:
    raise InputError(f"cannot read {place}: no entry {error}") from error
  except damage as error:
    cause = getattr(error, "strerror", None) or " ".join(str(error).split())
    raise InputError(f"cannot read {place}: {cause}") from error


def read_json(path: pathlib.Path) -> Any:
  with reading(path):
    return json.loads(path.read_bytes())


def read_lines(path: pathlib.Path) -> Iterator[tuple[str, str]]:
  """Yields each line that is not blank, after its place for messages."""
  with reading(path):
    data = path.read_bytes()
  if b"\0" in data:
    raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
  try:
    text = data.decode("utf-8-sig")
  except UnicodeDecodeError:
    # Two official DAVIS files are Latin-1, which this code page extends.
    text = data.decode("cp1252", errors="replace")
  for number, line in enumerate(text.splitlines(), 1):
    if line.strip():
      yield f"{path}, line {number}", line.strip()


def first_existing(*paths: pathlib.Path) -> pathlib.Path | None:
  return next((path for path in paths if path.exists()), None)


def visible(folder: pathlib.Path, pattern: str) -> list[pathlib.Path]:
  """Sorted matches, without the `._*` shadows that macOS puts in archives."""
  matches = folder.glob(pattern)
  return sorted(path for path in matches if not path.name.startswith("."))


def pictures_by_stem(folder: pathlib.Path) -> dict[str, pathlib.Path]:
  """A folder's pictures in natural order; none if there is no such folder."""
  pictures: dict[str, pathlib.Path] = {}
  for path in list_pictures(folder) if folder.is_dir() else ():
    if (other := pictures.setdefault(path.stem, path)) != path:
      raise InputError(f"two pictures have one name: {other} and {path}")
  return pictures


def require_files(*paths: pathlib.Path) -> tuple[pathlib.Path, ...]:
  for path in paths:
    if not path.is_file():
      raise InputError(f"{path} is missing")
  return paths


def frame_paths(
  folder: pathlib.Path, frame_names: Sequence[str]
) -> tuple[pathlib.Path, ...] | None:
  """The picture of each name, or None if the folder is absent or empty."""
  pictures = pictures_by_stem(folder)
  if not pictures:
    return None
  for name in frame_names:
    if name not in pictures:
      raise InputError(f"frame {name} is missing from {folder}")
  return tuple(pictures[name] for name in frame_names)
