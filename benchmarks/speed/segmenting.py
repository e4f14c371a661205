"""`rvos segment` from process start to files, with where its time goes."""

import dataclasses
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from benchmarks.speed import occupancy
from benchmarks.speed.measuring import (
  Measurement,
  seconds_of,
  seconds_since_start,
)
from rvos_jax import Prompt, Segmenter, runtime
from rvos_jax.cli.main import main as rvos
from rvos_jax.methods.tracker import TrackerMethod
from rvos_jax.video import open_video


@dataclasses.dataclass
class _Moment:
  wall: float = dataclasses.field(default_factory=seconds_since_start)
  processor: float = dataclasses.field(default_factory=time.process_time)
  outside_xla: float | None = dataclasses.field(
    default_factory=occupancy.processor_seconds_outside_xla
  )


def segment(
  *, video: str, sentence: str, out: str, models: dict[str, str], platform: str
) -> Measurement:
  moments: dict[str, _Moment] = {}
  plan, stream = TrackerMethod.plan, Segmenter.stream

  def timed_plan(*args: Any, **kwargs: Any) -> Any:
    moments["loaded"] = _Moment()
    plans = plan(*args, **kwargs)
    moments["chosen"] = _Moment()
    if not any(each.seeds for each in plans):
      raise RuntimeError("nothing was chosen, so nothing would be tracked")
    return plans

  def timed_stream(*args: Any, **kwargs: Any) -> Iterator[Any]:
    for frame in stream(*args, **kwargs):
      if "first frame" not in moments:
        moments["first frame"] = _Moment()
      yield frame

  device = occupancy.Occupancy()
  command = ["segment", video, sentence, f"--out={out}", "--assume-present"]
  command += [f"--{role}={name}" for role, name in models.items()]
  with (
    mock.patch.object(TrackerMethod, "plan", timed_plan),
    mock.patch.object(Segmenter, "stream", timed_stream),
  ):
    if rvos(command):
      raise RuntimeError("rvos segment failed")
  end, loaded, chosen = _Moment(), moments["loaded"], moments["chosen"]

  networks, compiling = device.totals()
  work = end.wall - loaded.wall - compiling
  notes = {
    "imports and weights, s": loaded.wall,
    "choosing, s": chosen.wall - loaded.wall,
    "choosing, share of the run": (chosen.wall - loaded.wall) / end.wall,
    "tracking and writing, s": end.wall - chosen.wall,
    "of those two, tracing and compiling, s": compiling,
    "of the rest, share with no network running": 1 - networks / work,
  }
  if platform == "cpu" and end.outside_xla and loaded.outside_xla:
    outside = end.outside_xla - loaded.outside_xla - device.preparing_processor
    total = end.processor - loaded.processor - device.preparing_processor
    notes["of the rest, share of CPU time outside the networks"] = (
      outside / total
    )
  notes["first mask, s"] = chosen.wall
  notes["frame 0 is yielded, s"] = moments["first frame"].wall
  dtype = runtime.fastest_dtype(exact=False).name
  return Measurement(seconds=end.wall, dtype=dtype, notes=notes)


def choose(
  *, video: str, sentences: list[str], counts: list[int], models: dict[str, str]
) -> Measurement:
  """Times `plan` for the first few sentences, and then for more."""
  method = Segmenter(**models)._method
  assert isinstance(method, TrackerMethod)

  def seconds(texts: list[str]) -> float:
    prompts = [Prompt(sentence=text, assume_present=True) for text in texts]
    return seconds_of(lambda: method.plan(open_video(video), prompts))

  cold = seconds(sentences[-1:])
  notes = {
    f"{count} at once, s": seconds(sentences[:count]) for count in counts
  }
  *_, most = notes.values()
  return Measurement(seconds=most, cold_seconds=cold, notes=notes)
