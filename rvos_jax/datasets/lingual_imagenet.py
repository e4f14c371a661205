"""Lingual ImageNet Videos: one object in each stretch of video, as boxes."""

import pathlib
import re

import numpy as np

from rvos_jax import video
from rvos_jax.datasets import BOX_FORMATS, files, listing
from rvos_jax.datasets.records import (
  Annotation,
  Annotations,
  Benchmark,
  Expression,
  VideoRecord,
)
from rvos_jax.datasets.sentences import clean_sentence
from rvos_jax.errors import InputError
from rvos_jax.masks import Mask

_OFFICIAL_SIZE = 50

LAYOUT = "train.txt or test.txt"
USUAL_SPLITS = ("test",)


def find_splits(root: pathlib.Path) -> list[str]:
  return [name for name in ("train", "test") if (root / f"{name}.txt").exists()]


def load(
  root: pathlib.Path, split: str, *, box_format: str | None = None
) -> Benchmark:
  if box_format not in BOX_FORMATS:
    raise InputError(
      "lingual-imagenet does not say how its boxes are written; give"
      f" --box-format {' or '.join(BOX_FORMATS)}"
    )
  stretches = _read_split(root / f"{split}.txt")

  def read_video(name: str) -> VideoRecord:
    frame_names = tuple(f"{number:06d}" for number in stretches[name])
    pictures = files.frame_paths(root / name / "img", frame_names)
    if not pictures:
      raise InputError(f"there are no frames in {root / name / 'img'}")
    box_file = root / name / "groundtruth_rect.txt"
    annotations = _annotations(box_file, box_format, pictures[0])
    if len(annotations.frames) != len(frame_names):
      raise InputError(
        f"{box_file} has {len(annotations.frames)} boxes for"
        f" {len(frame_names)} frames"
      )
    lines = files.read_lines(root / "ImageNet_sentences" / f"{name}.txt")
    expressions = tuple(
      Expression(str(index), clean_sentence(line, place), (1,))
      for index, (place, line) in enumerate(lines)
    )
    return VideoRecord(name, frame_names, pictures, expressions, annotations)

  videos, missing = listing.present_and_missing(
    stretches, lambda name: (root / name).is_dir(), root=root, split=split
  )
  return Benchmark(
    "lingual-imagenet",
    split,
    videos,
    read_video,
    missing,
    _OFFICIAL_SIZE,
    boxes_only=True,
  )


def _read_split(path: pathlib.Path) -> dict[str, range]:
  """The frame numbers of each video."""
  stretches: dict[str, range] = {}
  for place, line in files.read_lines(path):
    fields = re.fullmatch(r"(?:\S*/)?(\S+)\s+(\d+)\s+(\d+)", line)
    if not fields or int(fields[2]) > int(fields[3]):
      raise InputError(f"{place}: expected VIDEO FIRST_FRAME LAST_FRAME")
    stretch = range(int(fields[2]), int(fields[3]) + 1)
    if stretches.setdefault(fields[1], stretch) != stretch:
      raise InputError(f"{place}: {fields[1]} is listed twice")
  return stretches


def _annotations(
  path: pathlib.Path, box_format: str, picture: pathlib.Path
) -> Annotations:
  first_frame = video.open_frames([picture])
  height, width = first_frame.height, first_frame.width
  boxes = []
  for place, line in files.read_lines(path):
    fields = line.replace(",", " ").split()
    if len(fields) != 5:
      raise InputError(f"{place}: expected four box values and a frame id")
    with files.reading(place):
      # As in the authors' loader, rows go by position, not by their frame id.
      x0, y0, x1, y1 = map(float, fields[:4])
      if box_format == "xywh":
        x1, y1 = x0 + x1, y0 + y1
      if x1 < x0 or y1 < y0:
        raise ValueError(f"this is no {box_format} box; check --box-format")
      corners = [round(value) for value in (x0, y0, x1, y1)]
    boxes.append(np.clip(corners, 0, [width, height] * 2).tolist())

  def read_frame(frame: int) -> Annotation:
    x0, y0, x1, y1 = boxes[frame]
    mask = Mask.trimmed(np.ones((y1 - y0, x1 - x0), bool), x0, y0)
    return Annotation(height, width, {1: mask})

  return Annotations((1,), tuple(range(len(boxes))), read_frame)
