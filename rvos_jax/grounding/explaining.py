"""Turns a verdict into what a user is shown."""

import numpy as np

from rvos_jax.explanations import Alternative, Explanation
from rvos_jax.grounding.judging import Verdict
from rvos_jax.masks import Mask

_SHOWN = 4  # alternatives, at least


def explain(
  verdict: Verdict, is_taken: bool, size: tuple[int, int]
) -> Explanation:
  """`size` is a frame's width and height."""
  ranking = verdict.ranking
  candidates, order = ranking.candidates, ranking.order
  winners = [view.candidate for view in verdict.views]
  total = ranking.probabilities[order].sum()

  def describe(c: int) -> Alternative:
    views = (*verdict.views, *candidates.close_ups)
    view = next((view for view in views if view.candidate == c), None)
    key = view.key if view else candidates.scores[c].argmax()
    x0, y0, x1, y1 = map(round, candidates.boxes[c, key] * np.tile(size, 2))
    return Alternative(
      int(candidates.frames[key]),
      (x0, y0, x1, y1),
      view.mask if view else Mask.empty(),
      float(ranking.probabilities[c] / total),
      {
        name: float(cue[c] - cue[order[0]])
        for name, cue in ranking.cues.items()
      },
      is_chosen=is_taken and c in winners,
    )

  shown = max(_SHOWN, *(order.index(c) + 1 for c in winners))
  return Explanation(
    candidates.thing.head,
    tuple(candidates.thing.explain()),
    verdict.presence,
    tuple(map(describe, order[:shown])),
  )
