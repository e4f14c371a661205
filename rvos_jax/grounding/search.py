"""Runs the detector over a video's key frames."""

import math
from collections.abc import Callable, Sequence

import jax
import numpy as np
from jaxtyping import Float

from rvos_jax.background import prefetch
from rvos_jax.grounding.choice import Choice
from rvos_jax.grounding.detector import Detector, Proposals, propose
from rvos_jax.video import Video

_LEAST_KEY_FRAMES = 8
_SPACING = 12  # frames; half a second of most footage
_PROPOSALS = 16  # for each sentence and key frame


def key_frames(length: int) -> list[int]:
  """Evenly spaced frames, with the first and the last."""
  count = max(_LEAST_KEY_FRAMES, math.ceil((length - 1) / _SPACING) + 1)
  frames = np.linspace(0, length - 1, min(count, length))
  return frames.round().astype(int).tolist()


def search(
  detector: Detector,
  video: Video,
  sentences: Sequence[str],
  frames: Sequence[int],
  *,
  on_frame: Callable[[], object] = lambda: None,
) -> list[Proposals]:
  """Returns each sentence's proposals on `frames`, from one detector pass."""
  queries = [detector.query(sentence) for sentence in sentences]
  by_frame = []
  for image in prefetch(detector.resize(frame) for frame in video.read(frames)):
    detections = detector.detect(image)
    found = [propose(detections, query, count=_PROPOSALS) for query in queries]
    by_frame.append(found)
    on_frame()
  return jax.tree.map(lambda *rows: np.stack(rows), *by_frame)


def search_under(
  detector: Detector,
  video: Video,
  sentence: str,
  frame: int,
  clicks: Float[np.ndarray, "clicks 2"],
) -> Choice | None:
  """The best box for a sentence among any that hold every click."""
  (image,) = video.read([frame])
  detections = detector.detect(detector.resize(image))
  query, count = detector.query(sentence), len(detections.boxes)
  found = propose(detections, query, count=count)
  for box, score in zip(found.boxes, found.scores, strict=True):
    if (box[:2] <= clicks).all() and (clicks <= box[2:]).all():
      return Choice(frame, box, float(score))
  return None
