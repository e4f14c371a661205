"""Holds out every third of DAVIS 2016's training videos, as a split `val`.

  python benchmarks/refiner_split.py DAVIS NEW_ROOT

NEW_ROOT gets two split files, and links to the frames, masks and sentences.
"""

import argparse
import pathlib

_LINKED = ("JPEGImages", "Annotations", "davis_text_annotations")


def video_of(line):
  return pathlib.PurePosixPath(line.split()[0]).parent.name


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("davis", type=pathlib.Path)
  parser.add_argument("new_root", type=pathlib.Path)
  args = parser.parse_args()

  lines = (args.davis / "ImageSets/480p/train.txt").read_text().splitlines(True)
  held_out = sorted(set(map(video_of, lines)))[2::3]
  splits = args.new_root / "ImageSets/480p"
  splits.mkdir(parents=True)
  for name in _LINKED:
    (args.new_root / name).symlink_to((args.davis / name).resolve())
  for split, is_held_out in (("train", False), ("val", True)):
    kept = (
      line for line in lines if (video_of(line) in held_out) == is_held_out
    )
    (splits / f"{split}.txt").write_text("".join(kept))
  print("held out:", *held_out)


if __name__ == "__main__":
  main()
