"""Annotations that are kept as one picture per frame."""

import pathlib
from collections.abc import Iterable, Sequence

import numpy as np

from rvos_jax.datasets import files
from rvos_jax.datasets.records import Annotation, Annotations
from rvos_jax.errors import InputError
from rvos_jax.export.palette import read_labels
from rvos_jax.masks import Mask

_VOID = 255


def binary_annotations(
  paths: Sequence[pathlib.Path], *, soft_edges: bool = False
) -> Annotations:
  """One object, number 1: what is not 0, or with `soft_edges`, over half on."""

  def read_frame(frame: int) -> Annotation:
    levels = read_labels(paths[frame])
    pixels = levels > (levels.max() // 2 if soft_edges else 0)
    height, width = pixels.shape
    return Annotation(height, width, {1: Mask.trimmed(pixels)})

  return Annotations((1,), tuple(range(len(paths))), read_frame)


def palette_annotations(
  paths: Sequence[pathlib.Path], *, known_ids: Iterable[int] = ()
) -> Annotations:
  """Objects by palette index: `known_ids`, and all that any frame shows."""
  counts = np.zeros(_VOID + 1, int)
  for path in paths:
    counts += np.bincount(read_labels(path).ravel(), minlength=len(counts))
  shown = np.flatnonzero(counts[1:_VOID]) + 1
  if counts[_VOID] and not shown.size:
    raise InputError(
      f"the masks in {paths[0].parent} hold only 0 and {_VOID}, which means"
      " void; number the objects from 1"
    )
  object_ids = tuple(sorted({*known_ids, *shown.tolist()}))

  def read_frame(frame: int) -> Annotation:
    labels = read_labels(paths[frame])
    masks = {index: Mask.trimmed(labels == index) for index in object_ids}
    height, width = labels.shape
    return Annotation(height, width, masks, Mask.trimmed(labels == _VOID))

  return Annotations(object_ids, tuple(range(len(paths))), read_frame)


def mask_paths(
  folder: pathlib.Path, frame_names: Iterable[str]
) -> tuple[pathlib.Path, ...]:
  return files.require_files(*(folder / f"{name}.png" for name in frame_names))
