"""Scores a baseline that sees nothing: the average mask of a training set.

  python benchmarks/fusion_average_mask.py TRAIN_ROOT HELD_OUT_ROOT

Both are J-HMDB roots, whose frames all have one size. The threshold is the best
one for the held-out clips, which favours the baseline.
"""

import argparse

import numpy as np

from rvos_jax.datasets import load_benchmark
from rvos_jax.masks import stack_masks


def true_masks(root):
  return np.concatenate(
    [
      stack_masks([frame.masks[1]], frame.height, frame.width)
      for record in load_benchmark("jhmdb", root)
      for frame in record.annotations.read()
    ]
  )


def mean_iou(mask, truths):
  shared, union = (truths & mask).sum((1, 2)), (truths | mask).sum((1, 2))
  return np.mean(shared / union.clip(1))


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("train_root")
  parser.add_argument("held_out_root")
  args = parser.parse_args()

  average = true_masks(args.train_root).mean(axis=0)
  truths = true_masks(args.held_out_root)
  levels = np.arange(1, 20) / 20
  score, level = max((mean_iou(average > x, truths), x) for x in levels)
  print(f"mean IoU {score:.3f} on {len(truths)} frames, at threshold {level}")


if __name__ == "__main__":
  main()
