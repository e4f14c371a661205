"""Re-ranks a sentence's proposals with temporal consistency."""

import numpy as np
from jaxtyping import Float

from rvos_jax.grounding.consistency import temporal_consistency
from rvos_jax.grounding.proposals import Proposals

_CHUNK = 16  # frames re-ranked in one call, so that its shape is fixed
# How much a box vouches for itself, beside 1 for all other frames together.
_OWN_WEIGHT = 0.5
# Near-copies of a box all vote for it. That helps a whole object beat its
# parts, but unbounded it lets a poor match at rest beat a good one in motion.
_MOST_SUPPORT = 2.0


def rerank(
  proposals: Proposals, *, horizon: int
) -> Float[np.ndarray, "frames proposals"]:
  """Blends each score with its support from `horizon` rows on each side.

  The paper's score alone is zero for a lone frame and for fast motion, so
  that anything at rest would win. Here a box that stays put keeps its score,
  one that overlaps nothing keeps 58% of it, and none gains more than 29%.
  """
  # The first and last frames have fewer neighbours, through no fault of theirs.
  position = np.arange(len(proposals.scores))[:, None]
  gaps = np.arange(1, horizon + 1)
  reach = ((position >= gaps) / gaps).sum(axis=1, keepdims=True)
  consistent = _consistency(proposals, horizon) / np.maximum(
    reach + reach[::-1], 1
  )
  own = proposals.scores**2
  blend = _OWN_WEIGHT * own + np.minimum(consistent, _MOST_SUPPORT * own)
  return np.sqrt(blend / (_OWN_WEIGHT + 1))


def _consistency(
  proposals: Proposals, horizon: int
) -> Float[np.ndarray, "frames proposals"]:
  count = len(proposals.scores)
  chunks = []
  for start in range(0, count, _CHUNK):
    rows = np.arange(start - horizon, start + _CHUNK + horizon)
    near = rows.clip(0, count - 1)
    scores = temporal_consistency(
      proposals.boxes[near],
      proposals.scores[near],
      proposals.objectness[near],
      valid=(rows == near)[:, None],
      horizon=horizon,
    )
    chunks.append(np.asarray(scores)[horizon:-horizon])
  return np.concatenate(chunks)[:count]
