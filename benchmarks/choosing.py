"""Measures the choice of object, and what each cue adds to it.

  python benchmarks/choosing.py davis2017 DAVIS --sentences FILE... [--ablate]

A choice is right if its mask has an IoU above 0.5 with the true one, on the
frame where tracking would begin; nothing is tracked. Every third video, by
source footage, was held out from all tuning and is reported apart. The files
hold further lines of `video id "sentence"`, where id 0 is an absent thing.
"""

import argparse
import collections
import dataclasses
import functools
import pathlib
import re
import shlex
import zlib

import numpy as np
import tqdm

from rvos_jax import datasets, presets, runtime
from rvos_jax.grounding.cues import WeightedCues
from rvos_jax.grounding.judging import Judge
from rvos_jax.grounding.loading import load_detector, load_matcher
from rvos_jax.grounding.referring import Referrer
from rvos_jax.hub import find_model
from rvos_jax.masks import Mask
from rvos_jax.metrics.region import mask_overlap
from rvos_jax.models.sam2 import load_sam2
from rvos_jax.tracking.propagation import Propagator

_FULL = "all cues"


class Remembering:
  """Wraps a model, so that the variants share its answers."""

  def __init__(self, model, *methods):
    self._model = model
    for name in methods:
      call = functools.partial(self._call, getattr(model, name), {})
      setattr(self, name, call)

  def __getattr__(self, name):
    return getattr(self._model, name)

  @staticmethod
  def _call(method, answers, *args):
    key = tuple(
      zlib.crc32(a.tobytes()) if isinstance(a, np.ndarray) else a for a in args
    )
    if key not in answers:
      answers[key] = method(*args)
    return answers[key]


def footage(record):
  """J-HMDB names a clip after its film, its action and some tags."""
  actions = "|".join(map(re.escape, record.attributes))
  return re.sub(rf"_({actions})_[a-z]_[cn]m_np.*", "", record.name)


def variants(ablate):
  """Each variant's ranker, and whether it has the matcher."""
  full = WeightedCues()
  yield _FULL, full, True
  if ablate:
    names = [field.name for field in dataclasses.fields(full)][1:]
    for name in names:
      yield f"no {name}", dataclasses.replace(full, **{name: 0}), True
    yield "kind alone", WeightedCues(**dict.fromkeys(names, 0)), True
    yield "no matcher", full, False


def is_right(record, object_id, referents):
  frames = np.array(record.annotations.frames)
  shared = drawn = true = 0
  for frame in {referent.frame for referent in referents}:
    nearest = frames[np.abs(frames - frame).argmin()]
    truth = record.annotations.read_frame(nearest).masks[object_id]
    mask = Mask.union(r.mask for r in referents if r.frame == frame)
    area, true_area = (np.count_nonzero(m.pixels) for m in (mask, truth))
    iou = mask_overlap(mask, truth).iou
    # Parts that begin on different frames are added up.
    shared += iou * (area + true_area) / (1 + iou)
    drawn, true = drawn + area, max(true, true_area)
  return shared > 0.5 * (drawn + true - shared)


def main():
  parser = argparse.ArgumentParser(description=__doc__)
  parser.add_argument("benchmark", choices=datasets.BENCHMARKS)
  parser.add_argument("root")
  parser.add_argument("--sentences", nargs="*", type=pathlib.Path, default=[])
  parser.add_argument("--ablate", action="store_true")
  args = parser.parse_args()

  runtime.enable_compilation_cache()
  dtype = runtime.fastest_dtype(exact=False)
  detector = load_detector(presets.DETECTOR, dtype=dtype)
  matcher = load_matcher(presets.MATCHER, dtype=dtype)
  sam = Propagator(load_sam2(find_model(presets.TRACKER), dtype=dtype), None)
  records = list(datasets.load_benchmark(args.benchmark, args.root))
  held_out = sorted(set(map(footage, records)))[::3]
  further = [
    (path.name, *shlex.split(line))
    for path in args.sentences
    for line in path.read_text().splitlines()
  ]

  outcomes = collections.defaultdict(list)
  for record in tqdm.tqdm(records, disable=None):
    part = "held out" if footage(record) in held_out else "tuning"
    asked = [("own", e.object_ids[0], e.text) for e in record.expressions]
    asked += [
      (f, int(k), s) for f, name, k, s in further if name == record.name
    ]
    video = record.open_video()
    seeing = Remembering(detector, "detect")
    outliner = Remembering(sam.outliner(video), "outline", "picture")
    matching = Remembering(matcher, "logits")
    for name, ranker, has_matcher in variants(args.ablate):
      judge = Judge(ranker, seeing, outliner, matching if has_matcher else None)
      referrer = Referrer(video, [text for *_, text in asked], judge)
      counts_presence = ranker == WeightedCues()
      for source, object_id, text in asked:
        if not (object_id or counts_presence):
          continue
        referents, (first, *_) = referrer.answer(text, assume_present=True)
        if counts_presence:
          measure = "true, not found" if object_id else "absent, not found"
          outcomes[name, measure, source, part].append(first.presence < 0.5)
        if object_id:
          right = is_right(record, object_id, referents)
          outcomes[name, "right", source, part].append(right)
  for key, own in sorted(outcomes.items()):
    print(*key, f"{sum(own)}/{len(own)}", sep="\t")


if __name__ == "__main__":
  main()
