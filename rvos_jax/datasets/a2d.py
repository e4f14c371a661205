"""A2D Sentences: MP4 clips, of which a few frames have masks in HDF5 files."""

import pathlib
import re

import h5py
import numpy as np

from rvos_jax import video
from rvos_jax.datasets import files, listing, sentences
from rvos_jax.datasets.records import (
  Annotation,
  Annotations,
  Benchmark,
  Expression,
  VideoRecord,
  numbered_frames,
)
from rvos_jax.errors import InputError
from rvos_jax.masks import Mask

_SPLITS = ("train", "test")
# A class label is two digits, each counted from 1: the actor, then the action.
_ACTORS = ("adult", "baby", "ball", "bird", "car", "cat", "dog")
_ACTIONS = (
  *("climbing", "crawling", "eating", "flying", "jumping", "rolling"),
  *("running", "walking", "none"),
)

LAYOUT = "Release/videoset.csv"
USUAL_SPLITS = ("test",)


def find_splits(root: pathlib.Path) -> list[str]:
  return list(_SPLITS) if (root / LAYOUT).is_file() else []


def load(root: pathlib.Path, split: str) -> Benchmark:
  # MTTR's instructions gather the sentence download in `text_annotations`.
  text_root = files.first_existing(root / "text_annotations") or root
  expressions = read_sentences(text_root / "a2d_annotation.txt")
  excluded = read_excluded(text_root / "a2d_missed_videos.txt")
  labels = _read_video_set(root / LAYOUT, split)

  def clip(name: str) -> pathlib.Path:
    return root / "Release/clips320H" / f"{name}.mp4"

  def masks(name: str) -> pathlib.Path:
    return text_root / "a2d_annotation_with_instances" / name

  def read_video(name: str) -> VideoRecord:
    mask_files = _find_mask_files(masks(name))
    source = files.first_existing(clip(name))
    needed = max(mask_files) + 1
    names = (
      video.open_video(source).names if source else numbered_frames(needed)
    )
    if len(names) < needed:
      raise InputError(
        f"{mask_files[needed - 1]} is past the {len(names)} frames of {source}"
      )
    categories: dict[int, str] = {}
    for path in mask_files.values():
      categories |= _read_actors(path)
    # The protocol skips the frames that lack a sentence's object, even all.
    described = {item.object_ids[0] for item in expressions[name]}
    annotations = Annotations(
      tuple(sorted({*categories, *described})),
      tuple(sorted(mask_files)),
      lambda frame: _read_masks(mask_files[frame]),
    )
    return VideoRecord(
      name,
      names,
      source,
      expressions[name],
      annotations,
      categories=categories,
      attributes=(labels[name],),
    )

  videos, missing = listing.present_and_missing(
    (name for name in labels if name in expressions and name not in excluded),
    lambda name: clip(name).exists() or masks(name).exists(),
    root=root,
    split=split,
  )
  return Benchmark("a2d", split, videos, read_video, missing)


def read_sentences(path: pathlib.Path) -> dict[str, tuple[Expression, ...]]:
  found: dict[str, tuple[Expression, ...]] = {}
  rows = sentences.read_sentence_table(path, ["video_id", "instance_id"])
  for place, (name, instance), text in rows:
    # One official row has this id; published results leave it out.
    if instance == "1 (copy)":
      continue
    if not instance.isdecimal():
      raise InputError(f"{place}: the instance id {instance!r} is no number")
    earlier = found.get(name, ())
    expression = Expression(str(len(earlier)), text, (int(instance),))
    found[name] = (*earlier, expression)
  return found


def read_excluded(path: pathlib.Path) -> set[str]:
  return {name for _, name in files.read_lines(path)}


def _read_video_set(path: pathlib.Path, split: str) -> dict[str, str]:
  """The action of each video of the split."""
  actions = {}
  for place, fields in sentences.read_rows(path):
    row = re.fullmatch(
      r"([^,]+),\d([1-9])(?:,[^,]*){6},([01])", ",".join(fields)
    )
    if not row:
      raise InputError(
        f"{place}: expected nine columns: the video, a two-digit label, six"
        " more, and 0 for train or 1 for test"
      )
    if _SPLITS[int(row[3])] == split:
      actions[row[1]] = _ACTIONS[int(row[2]) - 1]
  return actions


def _find_mask_files(folder: pathlib.Path) -> dict[int, pathlib.Path]:
  """By frame position; the files are numbered from 1."""
  paths = files.visible(folder, "*.h5")
  if not paths:
    raise InputError(f"there are no .h5 masks in {folder}")
  for path in paths:
    if not path.stem.isdecimal() or int(path.stem) < 1:
      raise InputError(f"{path} is not named by a frame number from 1")
  return {int(path.stem) - 1: path for path in paths}


def _positions(file: h5py.File) -> dict[int, int]:
  """Each instance's place in the file's arrays; its first, if repeated."""
  instances = np.ravel(file["instance"]).astype(int).tolist()
  return {instance: instances.index(instance) for instance in instances}


def _read_actors(path: pathlib.Path) -> dict[int, str]:
  with files.reading(path), h5py.File(path) as file:
    labels = np.ravel(file["id"]).astype(int)
    return {
      instance: _ACTORS[labels[position] // 10 - 1]
      for instance, position in _positions(file).items()
      if position < len(labels)
    }


def _read_masks(path: pathlib.Path) -> Annotation:
  with files.reading(path), h5py.File(path) as file:
    planes = np.array(file["reMask"], bool, ndmin=3)
    _, width, height = planes.shape
    # Some official files hold more masks than ids, or fewer.
    masks = {
      instance: Mask.trimmed(planes[position].T)
      for instance, position in _positions(file).items()
      if position < len(planes)
    }
  return Annotation(height, width, masks)
