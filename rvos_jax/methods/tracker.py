"""The default method: OWL-ViT finds the object, and SAM 2.1 follows it."""

import dataclasses
import os
from collections.abc import Generator, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from rvos_jax.errors import InputError
from rvos_jax.grounding.choice import Choice, choose
from rvos_jax.grounding.detector import Detector
from rvos_jax.grounding.search import key_frames, search, search_under
from rvos_jax.hub import find_model
from rvos_jax.methods.base import ProgressBar
from rvos_jax.models.sam2 import load_sam2
from rvos_jax.presets import Preset
from rvos_jax.prompts import Prompt
from rvos_jax.results import FrameResult, Target, Track
from rvos_jax.tracking.propagation import Propagator
from rvos_jax.tracking.seed import Seed
from rvos_jax.video import Video


class TrackerMethod:
  """Khoreva et al.'s two stages, with models that need no training."""

  def __init__(
    self,
    *,
    detector: str | os.PathLike[str],
    tracker: str | os.PathLike[str],
    preset: Preset,
    dtype: jnp.dtype,
    bar: ProgressBar,
  ):
    self._preset = preset
    self._bar = bar
    self._detector = Detector(detector, dtype=dtype)
    self._files = find_model(tracker)
    self._propagate = Propagator(
      load_sam2(self._files, dtype=dtype), preset.window
    )

  @property
  def settings(self) -> dict[str, Any]:
    tracker = {"name": self._files.name, "revision": self._files.revision}
    weights = {"detector": self._detector.settings, "tracker": tracker}
    return {**dataclasses.asdict(self._preset), "weights": weights}

  def stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    if any(prompt.oracle for prompt in prompts):
      raise InputError("oracles are for the refiner, not the tracker")
    return self._stream(video, prompts)

  def _stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    unmarked = {p.sentence for p in prompts if p.sentence and not p.is_located}
    choices = self._search(video, sorted(unmarked)) if unmarked else {}
    size = video.width, video.height
    seeds, targets = [], []
    for prompt in prompts:
      choice = self._choice(prompt, video, choices)
      if choice:
        seeds.append(Seed.from_box(choice.frame, choice.box, prompt, size))
      else:
        seeds.append(Seed.of(prompt, size))
      track = Track(choice.score if choice else 1.0, seeds[-1].frame)
      targets.append(Target(prompt.sentence, (track,)))

    total = len(video) * len(seeds)
    with self._bar(desc="Tracking", total=total, unit="mask") as bar:
      frames = self._propagate(video, seeds, on_mask=bar.update)
      for index, (image, masks) in enumerate(frames):
        yield FrameResult(
          index,
          video.names[index],
          image,
          targets=tuple(targets),
          track_masks=tuple((mask,) for mask in masks),
        )

  def _search(self, video: Video, sentences: list[str]) -> dict[str, Choice]:
    frames = key_frames(len(video))
    with self._bar(desc="Searching", total=len(frames), unit="frame") as bar:
      found = search(
        self._detector, video, sentences, frames, on_frame=bar.update
      )
    pairs = zip(sentences, found, strict=True)
    return {sentence: choose(own, frames) for sentence, own in pairs}

  def _choice(
    self, prompt: Prompt, video: Video, searched: dict[str, Choice]
  ) -> Choice | None:
    """The box that the detector adds to a prompt, if it has a say."""
    if not prompt.sentence or prompt.box is not None or prompt.mask is not None:
      return None
    if not prompt.is_located:
      return searched[prompt.sentence]
    clicks = np.divide(prompt.clicks, (video.width, video.height))
    return search_under(
      self._detector, video, prompt.sentence, prompt.frame, clicks
    )
