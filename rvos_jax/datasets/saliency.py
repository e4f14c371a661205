"""Stills with a mask of the salient object: MSRA10K's and ECSSD's layouts."""

import pathlib
from typing import NamedTuple

from rvos_jax.datasets import files, listing, mask_files
from rvos_jax.datasets.records import Benchmark, VideoRecord

LAYOUT = "MSRA10K_Imgs_GT/Imgs, or images beside ground_truth_mask"
USUAL_SPLITS = ("train",)


class _Layout(NamedTuple):
  pictures: pathlib.Path
  masks: pathlib.Path
  official_size: int


def find_splits(root: pathlib.Path) -> list[str]:
  return ["train"] if _find_layouts(root) else []


def load(root: pathlib.Path, split: str) -> Benchmark:
  layout = _find_layouts(root)[0]
  if layout.pictures == layout.masks:
    pictures = {
      path.stem: path for path in files.visible(layout.pictures, "*.jpg")
    }
  else:
    pictures = files.pictures_by_stem(layout.pictures)
  masked = [path.stem for path in files.visible(layout.masks, "*.png")]

  def read_video(name: str) -> VideoRecord:
    masks = mask_files.mask_paths(layout.masks, [name])
    picture = pictures.get(name, layout.pictures / f"{name}.jpg")
    return VideoRecord(
      name,
      (name,),
      files.require_files(picture) if pictures else None,
      annotations=mask_files.binary_annotations(masks, soft_edges=True),
    )

  videos, missing = listing.present_and_missing(
    sorted({*pictures, *masked}), lambda _: True, root=root, split=split
  )
  return Benchmark(
    "saliency", split, videos, read_video, missing, layout.official_size
  )


def _find_layouts(root: pathlib.Path) -> list[_Layout]:
  mixed = [root / "MSRA10K_Imgs_GT/Imgs", root / "Imgs"]
  if root.resolve().name == "Imgs":
    mixed.append(root)
  layouts = [
    _Layout(root / "images", root / "ground_truth_mask", 1000),
    *(_Layout(folder, folder, 10_000) for folder in mixed),
  ]
  return [layout for layout in layouts if layout.masks.is_dir()]
