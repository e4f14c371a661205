"""One box in every frame, as Khoreva et al.'s refiner needs."""

import jax
import numpy as np
from jaxtyping import Float

from rvos_jax.boxes import iou
from rvos_jax.grounding.proposals import Proposals
from rvos_jax.grounding.reranking import rerank
from rvos_jax.masks import Mask
from rvos_jax.prompts import Prompt

_HORIZON = 16  # frames


def ground(
  proposals: Proposals,
  prompt: Prompt,
  size: tuple[int, int],
  *,
  consistent: bool,
) -> tuple[Float[np.ndarray, "frames 4"], Float[np.ndarray, " frames"]]:
  """Returns each frame's best box, in pixels, and its score.

  Both are zero where a frame has no proposal. `size` is a frame's width and
  height, and `consistent` applies temporal consistency.
  """
  scale = np.tile(size, 2).astype(np.float32)
  if oracle := prompt.oracle:
    truth = oracle.boxes.astype(np.float32) / scale
    overlaps = iou(proposals.boxes[:, :, None], truth[:, None])
    if oracle.kind == "identity":
      proposals, consistent = (
        proposals.replace(scores=overlaps.max(axis=2)),
        False,
      )
    else:
      # A detector cannot score a box that it did not draw, so a true box takes
      # the best of the proposals' scores, each weighted by its overlap.
      scores = (overlaps * proposals.scores[..., None]).max(axis=1)
      proposals = Proposals(truth, scores, np.ones_like(scores))
  known = prompt.box if prompt.mask is None else Mask.trimmed(prompt.mask).box
  if known is not None:
    proposals = _with_certain_box(proposals, prompt.frame, known / scale)
  scores = (
    rerank(proposals, horizon=_HORIZON) if consistent else proposals.scores
  )
  best = np.arange(len(scores)), scores.argmax(axis=1)
  boxes = np.where(scores[best][:, None] > 0, proposals.boxes[best] * scale, 0)
  return boxes, scores[best].clip(max=1)


def _with_certain_box(
  proposals: Proposals, frame: int, box: Float[np.ndarray, "4"]
) -> Proposals:
  """Makes `box` its frame's only proposal, which sways its neighbours too."""
  proposals = jax.tree.map(np.copy, proposals)
  proposals.boxes[frame, 0] = box
  proposals.scores[frame] = 0
  proposals.scores[frame, 0] = proposals.objectness[frame, 0] = 1
  return proposals
