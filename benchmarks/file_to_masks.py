"""Times `rvos segment` beside transformers, from process start to masks.

    python benchmarks/file_to_masks.py FRAMES TRUE_MASKS SENTENCE

FRAMES is a folder of JPEGs. Each side's mean J is printed beside its time.
"""

import argparse
import pathlib
import sys
import tempfile

import numpy as np
from commands import RVOS, measure
from huggingface_hub import constants

from rvos_jax.export.palette import read_labels


def mean_j(predictions, truth):
  scores = []
  for path in sorted(truth.glob("*.png")):
    ours, true = read_labels(predictions / path.name) > 0, read_labels(path) > 0
    union = (ours | true).sum()
    scores.append((ours & true).sum() / union if union else 1)
  return np.mean(scores)


def main():
  parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
  parser.add_argument("frames", type=pathlib.Path)
  parser.add_argument("truth", type=pathlib.Path)
  parser.add_argument("sentence")
  parser.add_argument("--peer-python", default=sys.executable)
  args = parser.parse_args()

  ours = [*RVOS, "segment", args.frames, args.sentence]
  peer = pathlib.Path(__file__).with_name("transformers_peer.py")
  commands = {
    "transformers": [args.peer_python, peer, args.frames, args.sentence],
    "rvos, cold cache": [*ours, "--out"],
    "rvos, warm cache": [*ours, "--out"],
    "rvos, float32, cold cache": [*ours, "--dtype", "float32", "--out"],
    "rvos, float32, warm cache": [*ours, "--dtype", "float32", "--out"],
  }
  costs = {}
  with tempfile.TemporaryDirectory() as scratch:
    # A compilation cache that starts empty, beside the usual model cache.
    cache = {"XDG_CACHE_HOME": scratch, "HF_HOME": constants.HF_HOME}
    for name, command in commands.items():
      out = pathlib.Path(scratch, name)
      cost = costs[name] = measure([*command, out], **cache)
      print(
        f"{name:26} {cost.seconds:6.1f} s"
        f" {costs['transformers'].seconds / cost.seconds:5.1f}x"
        f" {cost.gigabytes:5.2f} GB  J {mean_j(out / 'masks', args.truth):.3f}",
        flush=True,
      )


if __name__ == "__main__":
  main()
