"""Benchmarks as they were downloaded, read into one record type.

See `rvos_jax.datasets.records` for that type. Importing this package is cheap:
a reader is loaded when its benchmark is.
"""

import importlib
import inspect
import os
import pathlib
from typing import TYPE_CHECKING, Any

from rvos_jax.errors import InputError

if TYPE_CHECKING:
  from rvos_jax.datasets.records import Benchmark

_READERS = {
  "davis2016": ("davis", "load_2016"),
  "davis2017": ("davis", "load_2017"),
  "a2d": ("a2d", "load"),
  "jhmdb": ("jhmdb", "load"),
  "ref-youtube-vos": ("ref_youtube_vos", "load"),
  "mevis": ("mevis", "load"),
  "lingual-imagenet": ("lingual_imagenet", "load"),
  "saliency": ("saliency", "load"),
}
BENCHMARKS = tuple(_READERS)
BOX_FORMATS = ("xyxy", "xywh")


def load_benchmark(
  name: str,
  root: str | os.PathLike[str],
  split: str | None = None,
  **options: Any,
) -> "Benchmark":
  """Lists one split of a benchmark, reading no pixels.

  Args:
    name: One of `BENCHMARKS`.
    root: The folder that the download was unpacked into.
    split: By default the usual evaluation split, or else the one on disk.
    **options: `box_format` (`lingual-imagenet`, required): one of
      `BOX_FORMATS`. `frame_list` (`jhmdb`): MTTR's JSON list of the frames to
      score; by default every frame with a mask counts.

  Raises:
    InputError: The root, the split or an option is wrong, or an index or
      sentence file is damaged.
  """
  if name not in _READERS:
    raise InputError(
      f"unknown benchmark {name!r}; choose from {', '.join(BENCHMARKS)}"
    )
  module, function = _READERS[name]
  load = getattr(importlib.import_module(f"{__name__}.{module}"), function)
  for option in options:
    if option not in inspect.signature(load).parameters:
      raise InputError(f"{name} takes no {option.replace('_', ' ')}")
  folder = pathlib.Path(root).expanduser()
  if not folder.is_dir():
    raise InputError(f"{folder} is not a folder")
  return load(folder, split, **options)
