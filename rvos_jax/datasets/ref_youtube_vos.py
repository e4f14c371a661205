"""Ref-YouTube-VOS: palette masks for training; a server scores the rest."""

import pathlib

from rvos_jax.datasets import files, listing, mask_files, meta_expressions
from rvos_jax.datasets.records import Benchmark, VideoRecord

_OFFICIAL_SIZES = {"train": 3471, "valid": 202, "test": 305}

LAYOUT = f"meta_expressions/<split>/{meta_expressions.FILE_NAME}"
USUAL_SPLITS = ("valid",)


def find_splits(root: pathlib.Path) -> list[str]:
  paths = files.visible(root, LAYOUT.replace("<split>", "*"))
  return [path.parent.name for path in paths]


def load(root: pathlib.Path, split: str) -> Benchmark:
  frames, masks = root / split / "JPEGImages", root / split / "Annotations"
  # YouTube-VOS's own download adds first masks to these, under other ids.
  withheld = split in ("valid", "test")
  entries = meta_expressions.read_entries(
    _index(root, split), None if withheld else "obj_id"
  )
  categories = {} if withheld else _read_categories(root / split / "meta.json")

  def is_present(name: str) -> bool:
    return (frames / name).is_dir() or (masks / name).is_dir()

  def read_video(name: str) -> VideoRecord:
    entry = entries[name]
    annotations = None
    if not withheld:
      annotations = mask_files.palette_annotations(
        mask_files.mask_paths(masks / name, entry.frame_names),
        known_ids=entry.object_ids,
      )
    return VideoRecord(
      name,
      entry.frame_names,
      files.frame_paths(frames / name, entry.frame_names),
      entry.expressions,
      annotations,
      categories=categories.get(name, {}),
    )

  listed = list(entries)
  # The older validation file also lists the test videos.
  if split == "valid" and _index(root, "test").exists():
    tested = meta_expressions.read_entries(_index(root, "test"), None)
    listed = [name for name in listed if name not in tested]
  elif split == "valid" and len(listed) > _OFFICIAL_SIZES["valid"]:
    listed = list(filter(is_present, listed)) or listed
  videos, missing = listing.present_and_missing(
    listed, is_present, root=root, split=split
  )
  return Benchmark(
    "ref-youtube-vos",
    split,
    videos,
    read_video,
    missing,
    _OFFICIAL_SIZES.get(split),
    masks_withheld=withheld,
  )


def _index(root: pathlib.Path, split: str) -> pathlib.Path:
  return root / LAYOUT.replace("<split>", split)


def _read_categories(path: pathlib.Path) -> dict[str, dict[int, str]]:
  if not path.exists():
    return {}
  with files.reading(path):
    return {
      name: {
        int(key): item["category"] for key, item in entry["objects"].items()
      }
      for name, entry in files.read_json(path)["videos"].items()
    }
