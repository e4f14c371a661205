"""The boxes of a picture that may show a thing."""

import numpy as np
from flax import struct
from jaxtyping import Float, Int
from scipy.special import expit

from rvos_jax.boxes import SAME_OBJECT, area, containment, iou
from rvos_jax.grounding.interfaces import Regions
from rvos_jax.language import Thing

COUNT = 16  # for each thing and frame


class Proposals(struct.PyTreeNode):
  """Boxes that may match one sentence. A slot that only pads scores 0."""

  boxes: Float[np.ndarray, "*frames proposals 4"]  # fractions of the frame
  scores: Float[np.ndarray, "*frames proposals"]  # probabilities
  objectness: Float[np.ndarray, "*frames proposals"]  # of being any object


def kind_scores(regions: Regions, thing: Thing) -> Float[np.ndarray, " n"]:
  """How likely each box is to be this kind of thing.

  The rest of the sentence is left out: given "man shooting a bow", a detector
  likes the bow.
  """
  names = [thing.head, thing.subject, *["person"] * thing.is_person]
  return chances(regions, *names)


def chances(regions: Regions, *names: str) -> Float[np.ndarray, " n"]:
  """The probability that goes with the names' mean logit."""
  logits = np.mean([regions.logits(wording(name)) for name in names], axis=0)
  return expit(logits) * (area(regions.boxes) > 0)


def wording(name: str) -> str:
  """One article for all, since that alone can move a score threefold."""
  return f"the {name}"


def select(
  regions: Regions,
  scores: Float[np.ndarray, " n"],
  slots: Int[np.ndarray, " k"],
) -> Proposals:
  return Proposals(
    regions.boxes[slots], scores[slots], regions.objectness[slots]
  )


def best_distinct(
  boxes: Float[np.ndarray, "n 4"], scores: Float[np.ndarray, " n"]
) -> Int[np.ndarray, " k"]:
  """The best boxes, best first, with near-copies of a better one last."""
  left, order = scores.astype(float), []
  for _ in range(min(COUNT, len(boxes))):
    order.append(best := left.argmax())
    left[iou(boxes, boxes[best]) > SAME_OBJECT] -= 1
    left[best] = -np.inf
  return np.array(order)


def discount_groups(found: Proposals) -> Proposals:
  """Lowers the score of a box that only spans two others, side by side."""
  a, b = found.boxes[:, None], found.boxes
  spans = np.concatenate(
    [np.minimum(a, b)[..., :2], np.maximum(a, b)[..., 2:]], -1
  )
  weaker = np.minimum.outer(found.scores, found.scores) * (
    containment(a, b) < 0.4
  )
  is_inner = iou(a, b) < SAME_OBJECT
  is_group = iou(a[:, None], spans) > SAME_OBJECT
  is_group &= is_inner[:, :, None] & is_inner[:, None]
  rival = (is_group * weaker).max(axis=(1, 2))
  scores = found.scores**3 / (found.scores**2 + 2 * rival**2).clip(1e-18)
  return found.replace(scores=scores)
