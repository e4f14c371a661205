"""Carries every track through a whole video, in flat memory.

One sweep runs backwards from the latest seed and stacks its masks on disk. A
second runs forwards, and takes them off the stack until each track's own seed
is passed. All tracks share both decodes.
"""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from rvos_jax.background import prefetch
from rvos_jax.masks import Mask, stack_masks
from rvos_jax.models.sam2 import Points, Sam2
from rvos_jax.presets import Window
from rvos_jax.runtime import Frozen
from rvos_jax.tracking.canvas import Canvas
from rvos_jax.tracking.drawing import draw_mask
from rvos_jax.tracking.outlining import FrameOutliner
from rvos_jax.tracking.seed import Seed
from rvos_jax.tracking.spill import mask_stack
from rvos_jax.tracking.step import (
  Sighting,
  TrackState,
  encode_whole,
  start_from_mask,
  start_from_points,
  step,
)
from rvos_jax.video import Frame, Video

T = TypeVar("T")


class Propagator:
  """SAM 2.1 with one way of framing its input."""

  def __init__(self, model: Sam2, settings: Window | None):
    self._model = Frozen.of(model)
    self._side = model.config.image_size
    self._settings = settings

  def outliner(self, video: Video) -> FrameOutliner:
    return FrameOutliner(self._model, self._side, video)

  def __call__(
    self,
    video: Video,
    seeds: Sequence[Seed],
    *,
    on_mask: Callable[[], object] = lambda: None,
  ) -> Generator[tuple[Frame, list[Mask]], None, None]:
    """Yields each frame in order, with a mask for each seed."""

    def draw(sighting: Sighting | Mask) -> Mask:
      if isinstance(sighting, Sighting):
        sighting = draw_mask(sighting, video.height, video.width)
      on_mask()
      return sighting

    states: dict[int, TrackState] = {}
    with mask_stack() as earlier:
      for behind in _one_ahead(self._backwards(video, seeds, states)):
        for sighting in reversed(behind):
          earlier.push(draw(sighting))
      for frame, sightings in _one_ahead(self._forwards(video, seeds, states)):
        yield (
          frame,
          [earlier.pop() if s is None else draw(s) for s in sightings],
        )

  def _backwards(
    self, video: Video, seeds: Sequence[Seed], seeded: dict[int, TrackState]
  ) -> Iterator[list[Sighting | Mask]]:
    """Also leaves each track's state at its seed in `seeded`."""
    states: dict[int, TrackState] = {}
    indices = range(max((seed.frame for seed in seeds), default=0), -1, -1)
    for index, _, canvas in self._read(video, indices):
      sightings: list[Sighting | Mask] = []
      for track, seed in enumerate(seeds):
        if index == seed.frame:
          seeded[track], first = self._start(seed, canvas, video)
          # Steps use up their state, and the forward sweep needs this one.
          states[track] = jax.tree.map(jnp.copy, seeded[track])
          sightings.append(first)
        elif index < seed.frame:
          sightings.append(self._step(states, track, canvas))
      yield sightings

  def _forwards(
    self, video: Video, seeds: Sequence[Seed], states: dict[int, TrackState]
  ) -> Iterator[tuple[Frame, list[Sighting | None]]]:
    for index, frame, canvas in self._read(video, range(len(video))):
      sightings = [
        self._step(states, track, canvas) if index > seed.frame else None
        for track, seed in enumerate(seeds)
      ]
      yield frame, sightings

  def _start(
    self, seed: Seed, canvas: Canvas, video: Video
  ) -> tuple[TrackState, Mask]:
    size, length = (video.height, video.width), np.int32(len(video))
    if isinstance(seed.marks, Points):
      # Every later mask copies this one's faults, so it is drawn at full size
      # even for a window. That is worth 5 points of J.
      state, sighting = start_from_points(
        self._model, encode_whole(self._model, canvas), seed.marks, length
      )
      mask = draw_mask(sighting, *size)
      if self._settings is None:
        return state, mask
    else:
      mask = seed.marks
    pixels = Canvas.of(
      stack_masks([mask], *size)[0] * np.uint8(255), self._side
    )
    state = start_from_mask(
      self._model, canvas, pixels, length, settings=self._settings
    )
    return state, mask

  def _step(
    self, states: dict[int, TrackState], track: int, canvas: Canvas
  ) -> Sighting:
    states[track], sighting = step(
      self._model, states[track], canvas, settings=self._settings
    )
    return sighting

  def _read(
    self, video: Video, indices: range
  ) -> Iterator[tuple[int, Frame, Canvas]]:
    canvases = prefetch(
      (frame, Canvas.of(frame, self._side)) for frame in video.read(indices)
    )
    with contextlib.closing(canvases):
      for index, (frame, canvas) in zip(indices, canvases, strict=True):
        yield index, frame, jax.device_put(canvas)


def _one_ahead(items: Iterable[T]) -> Iterator[T]:
  """Yields an item once the next is dispatched, so the device never waits."""
  for item, _ in itertools.pairwise(itertools.chain(items, [None])):
    assert item is not None
    yield item
