"""DAVIS 2017: numbered objects in palette masks. Also for one's own data."""

import pathlib

from rvos_jax.datasets import davis, files, listing, mask_files
from rvos_jax.datasets.records import Annotations, Benchmark, VideoRecord
from rvos_jax.errors import InputError

_SPLIT_FOLDER = "ImageSets/2017"
_WITHHELD_SIZES = {"test-dev": 30, "test-challenge": 30}
_OFFICIAL_SIZES = {"train": 60, "val": 30, **_WITHHELD_SIZES}

LAYOUT = f"{_SPLIT_FOLDER}/<split>.txt"
USUAL_SPLITS = ("val",)


def find_splits(root: pathlib.Path) -> list[str]:
  return davis.Tree(root).splits(_SPLIT_FOLDER)


def load(root: pathlib.Path, split: str) -> Benchmark:
  tree = davis.Tree(root)
  lines = files.read_lines(tree.root / _SPLIT_FOLDER / f"{split}.txt")
  expressions = tree.read_expressions(2017)
  categories = _read_categories(tree.root / "davis_semantics.json")
  withheld = split in _WITHHELD_SIZES

  def read_video(name: str) -> VideoRecord:
    # A frame or a mask that lacks its partner is reported, not passed over.
    frame_names = tuple(
      files.pictures_by_stem(tree.frames(name))
      | files.pictures_by_stem(tree.masks(name))
    )
    if not frame_names:
      raise InputError(f"{name} has neither frames nor masks in {tree.root}")

    def annotations(
      folder: pathlib.Path, *, needed: bool
    ) -> Annotations | None:
      if not (needed or folder.is_dir()):
        return None
      annotated = frame_names[:1] if withheld else frame_names
      paths = mask_files.mask_paths(folder, annotated)
      return mask_files.palette_annotations(paths)

    return VideoRecord(
      name,
      frame_names,
      files.frame_paths(tree.frames(name), frame_names),
      expressions.get(name, ()),
      annotations(tree.masks(name), needed=not withheld),
      annotations(tree.masks(name, "Annotations_unsupervised"), needed=False),
      categories.get(name, {}),
    )

  videos, missing = listing.present_and_missing(
    (name for _, name in lines), tree.has, root=root, split=split
  )
  return Benchmark(
    "davis2017",
    split,
    videos,
    read_video,
    missing,
    _OFFICIAL_SIZES.get(split),
    masks_withheld=withheld,
  )


def _read_categories(path: pathlib.Path) -> dict[str, dict[int, str]]:
  if not path.exists():
    return {}
  with files.reading(path):
    return {
      video: {int(object_id): name for object_id, name in names.items()}
      for video, names in files.read_json(path).items()
    }
