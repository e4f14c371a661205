"""Scores masks from true boxes: a refiner's, GrabCut's and the box itself.

  python benchmarks/refiner.py WORKDIR --root DAVIS [--split val]

J is averaged over the frames on which the object shows, then over videos.
"""

import argparse
import collections

import cv2
import numpy as np
import tqdm

from rvos_jax import datasets, runtime
from rvos_jax.flow import Dis, stream_motion
from rvos_jax.masks import Mask
from rvos_jax.metrics.region import mask_overlap
from rvos_jax.refining import BoxRefiner

_GRABCUT_ITERATIONS = 5


def filled_box(motion, box):
  left, top, right, bottom = box
  mask = np.zeros(motion.magnitude.shape, bool)
  mask[top:bottom, left:right] = True
  return mask


def grabcut(motion, box):
  inside = filled_box(motion, box)
  if inside.all():  # GrabCut needs some background to model
    return inside
  labels = np.where(inside, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
  cv2.setRNGSeed(0)
  cv2.grabCut(
    motion.image,
    labels,
    None,
    None,
    None,
    _GRABCUT_ITERATIONS,
    cv2.GC_INIT_WITH_MASK,
  )
  return labels == cv2.GC_PR_FGD


def refining(workdir, *, augment=True, flow=True):
  dtype = runtime.fastest_dtype(exact=True)
  refiner = BoxRefiner.load(workdir, dtype=dtype, augment=augment)
  return lambda motion, box: (
    refiner.refine(motion.image, motion.magnitude * flow, box) > 0
  )


def score(record, methods):
  scores = collections.defaultdict(list)
  motions = stream_motion(record.open_video(), Dis())
  for motion, truth in zip(motions, record.annotations.read(), strict=True):
    target = truth.masks[1]
    for name, method in methods.items() if target.box else ():
      mask = Mask.trimmed(method(motion, target.box))
      scores[name].append(mask_overlap(mask, target).iou)
  return [np.mean(scores[name]) for name in methods]


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("workdir")
  parser.add_argument("--root", required=True, help="in DAVIS 2016's layout")
  parser.add_argument("--split", default="val")
  args = parser.parse_args()

  methods = {
    "Refiner": refining(args.workdir),
    "No augmentation": refining(args.workdir, augment=False),
    "No flow": refining(args.workdir, flow=False),
    "GrabCut": grabcut,
    "Filled box": filled_box,
  }
  benchmark = datasets.load_benchmark("davis2016", args.root, args.split)
  rows = {r.name: score(r, methods) for r in tqdm.tqdm(benchmark, disable=None)}
  rows["**mean**"] = np.mean(list(rows.values()), axis=0)
  print("| Video |", " | ".join(methods), "|")
  print("|---" * (len(methods) + 1) + "|")
  for name, row in rows.items():
    print(f"| {name} |", " | ".join(f"{j:.3f}" for j in row), "|")


if __name__ == "__main__":
  main()
