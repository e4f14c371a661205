"""Holds out a third of J-HMDB's clips, sharing no footage with the rest.

  python benchmarks/fusion_split.py JHMDB NEW_ROOT

NEW_ROOT/train and NEW_ROOT/held_out are roots of their own, made of links.
"""

import argparse
import collections
import pathlib


def footage_of(clip):
  """Its title's first letters, which also join the parts of one film."""
  title = clip.name.rpartition(f"_{clip.parent.name}_")[0]
  return "".join(filter(str.isalpha, title.lower()))[:8]


def split(clips):
  """Deals out whole footage, largest first, keeping the parts two to one."""
  groups = collections.defaultdict(list)
  for clip in sorted(clips):
    groups[footage_of(clip)].append(clip)
  train, held_out = [], []
  for group in sorted(groups.values(), key=len, reverse=True):
    (train if len(train) <= 2 * len(held_out) else held_out).extend(group)
  return {"train": train, "held_out": held_out}


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("jhmdb", type=pathlib.Path)
  parser.add_argument("new_root", type=pathlib.Path)
  args = parser.parse_args()

  for part, clips in split(args.jhmdb.glob("puppet_mask/*/*/")).items():
    names = ["jhmdb_annotation.txt"]
    for clip in clips:
      path = f"{clip.parent.name}/{clip.name}"
      names += [f"puppet_mask/{path}", f"Rename_Images/{path}"]
      names += [f"ReCompress_Videos/{path}.avi"]
    for name in names:
      if (source := args.jhmdb / name).exists():
        link = args.new_root / part / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(source.resolve())
    footage = sorted(set(map(footage_of, clips)))
    print(f"{part}: {len(clips)} clips, from", *footage)


if __name__ == "__main__":
  main()
