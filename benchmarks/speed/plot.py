"""Plots accuracy against speed. It needs matplotlib.

  python -m benchmarks.speed.plot points.json speed.png

The file lists points such as {"label": "default", "j": 0.9, "seconds": 0.3},
in seconds a frame. Those with the same optional "series" are joined by a line.
"""

import argparse
import collections
import json
import pathlib

from matplotlib import ticker
from matplotlib.figure import Figure


def main() -> None:
  parser = argparse.ArgumentParser(
    description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
  )
  parser.add_argument("points", type=pathlib.Path)
  parser.add_argument("picture", type=pathlib.Path)
  parser.add_argument("--title", default="")
  args = parser.parse_args()

  series = collections.defaultdict(list)
  for point in json.loads(args.points.read_text()):
    place = 1 / point["seconds"], point["j"]
    series[point.get("series")].append((place, point["label"]))

  figure = Figure(figsize=(6.4, 3.8), dpi=120, layout="constrained")
  axes = figure.subplots()
  for name, points in series.items():
    places = sorted(place for place, _ in points)
    axes.plot(*zip(*places, strict=True), "o-" if name else "o", label=name)
    for place, label in points:
      axes.annotate(label, place, (5, 5), textcoords="offset points")
  axes.set(xscale="log", xlabel="frames a second", ylabel="J", title=args.title)
  axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
  axes.xaxis.set_major_formatter("{x:g}")
  axes.xaxis.set_minor_formatter(ticker.NullFormatter())
  axes.margins(0.15)
  axes.grid(alpha=0.3)
  if any(series):
    axes.legend()
  figure.savefig(args.picture)


if __name__ == "__main__":
  main()
