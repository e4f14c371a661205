"""DAVIS 2016: one object in each video, and split files that list frames."""

import collections
import pathlib
from typing import Any

import yaml

from rvos_jax.datasets import davis, files, listing, mask_files
from rvos_jax.datasets.records import Benchmark, VideoRecord
from rvos_jax.errors import InputError

_SPLIT_FOLDER = "ImageSets/480p"
_OFFICIAL_SIZES = {"train": 30, "val": 20, "trainval": 50}

LAYOUT = f"{_SPLIT_FOLDER}/<split>.txt"
USUAL_SPLITS = ("val",)


def find_splits(root: pathlib.Path) -> list[str]:
  return davis.Tree(root).splits(_SPLIT_FOLDER)


def load(root: pathlib.Path, split: str) -> Benchmark:
  tree = davis.Tree(root)
  frames = _read_split(tree.root / _SPLIT_FOLDER / f"{split}.txt")
  facts = _read_facts(tree.root / "Annotations/db_info.yml")
  expressions = tree.read_expressions(2016)

  def read_video(name: str) -> VideoRecord:
    frame_names = tuple(sorted(frames[name]))
    masks = mask_files.mask_paths(tree.masks(name), frame_names)
    return VideoRecord(
      name,
      frame_names,
      files.frame_paths(tree.frames(name), frame_names),
      expressions.get(name, ()),
      mask_files.binary_annotations(masks),
      **facts.get(name, {}),
    )

  videos, missing = listing.present_and_missing(
    frames, tree.has, root=root, split=split
  )
  return Benchmark(
    "davis2016", split, videos, read_video, missing, _OFFICIAL_SIZES.get(split)
  )


def _read_split(path: pathlib.Path) -> dict[str, set[str]]:
  """The frame names of each video."""
  frames = collections.defaultdict(set)
  for place, line in files.read_lines(path):
    picture = pathlib.PureWindowsPath(line.split()[0])  # takes either slash
    if not picture.parent.name:
      raise InputError(f"{place}: expected the paths of a frame and its mask")
    frames[picture.parent.name].add(picture.stem)
  return frames


def _read_facts(path: pathlib.Path) -> dict[str, dict[str, Any]]:
  """The record fields that `db_info.yml` gives for each video."""
  if not path.exists():
    return {}
  with files.reading(path):
    return {
      entry["name"]: {
        "attributes": tuple(entry["attributes"]),
        "eval_t": bool(entry["eval_t"]),
        "official_num_frames": int(entry["num_frames"]),
      }
      for entry in yaml.safe_load(path.read_bytes())["sequences"]
    }
