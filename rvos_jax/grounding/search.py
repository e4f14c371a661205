"""A sentence's boxes on single frames, with no regard for like objects."""

from collections.abc import Callable, Sequence

import jax
import numpy as np
from jaxtyping import Float

from rvos_jax.background import prefetch
from rvos_jax.grounding import proposals
from rvos_jax.grounding.interfaces import Detector, Picture, Regions
from rvos_jax.grounding.proposals import Proposals
from rvos_jax.language import Thing, read_sentence
from rvos_jax.video import Video


def search(
  detector: Detector,
  video: Video,
  sentences: Sequence[str],
  *,
  on_frame: Callable[[], object] = lambda: None,
) -> list[Proposals]:
  """Returns each sentence's proposals on every frame, from one pass."""
  things = [read_sentence(sentence)[0] for sentence in sentences]
  by_frame = []
  for regions in prefetch(map(detector.detect, video.read())):
    by_frame.append([_best(regions, t, proposals.COUNT) for t in things])
    on_frame()
  return jax.tree.map(lambda *rows: np.stack(rows), *by_frame)


def search_under(
  detector: Detector,
  picture: Picture,
  sentence: str,
  clicks: Float[np.ndarray, "clicks 2"],
) -> tuple[Float[np.ndarray, "4"], float] | None:
  """The best box among any that hold every click, and its score."""
  found = _best(detector.detect(picture), read_sentence(sentence)[0], None)
  for box, score in zip(found.boxes, found.scores, strict=True):
    if (box[:2] <= clicks).all() and (clicks <= box[2:]).all():
      return box, float(score)
  return None


def _best(regions: Regions, thing: Thing, count: int | None) -> Proposals:
  names = thing.description, thing.subject, thing.head
  scores = proposals.chances(regions, *names)
  return proposals.select(regions, scores, np.argsort(-scores)[:count])
