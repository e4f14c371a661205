"""Plots a run's loss and J from its TensorBoard events.

pip install matplotlib tensorboard
python benchmarks/refiner_curves.py WORKDIR curves.png
"""

import argparse

import matplotlib.pyplot as plt
from tensorboard.backend.event_processing import event_accumulator

_PANELS = {"loss": "Cross-entropy", "j": "J"}
_LINES = {"train": ("training, augmented", ""), "eval": ("held out", "o")}


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("workdir")
  parser.add_argument("picture")
  args = parser.parse_args()

  events = event_accumulator.EventAccumulator(f"{args.workdir}/tensorboard")
  events.Reload()
  figure, panels = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
  for panel, (name, title) in zip(panels, _PANELS.items(), strict=True):
    for group, (label, marker) in _LINES.items():
      points = [(e.step, e.value) for e in events.Scalars(f"{group}/{name}")]
      panel.plot(*zip(*points, strict=True), label=label, marker=marker)
    panel.set(xlabel="step", title=title)
    panel.grid(alpha=0.3)
  panels[0].legend()
  figure.savefig(args.picture)


if __name__ == "__main__":
  main()
