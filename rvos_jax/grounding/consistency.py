"""Temporal consistency (Khoreva et al. 2018, section 3.1)."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Real

from rvos_jax.boxes import iou


@jax.jit
def temporal_consistency(
  boxes: Real[ArrayLike, "*#batch frames proposals 4"],
  scores: Float[ArrayLike, "*#batch frames proposals"],
  objectness: Float[ArrayLike, "*#batch frames proposals"],
  valid: Bool[ArrayLike, "*#batch frames proposals"],
  *,
  times: Real[ArrayLike, "*#batch frames"] | None = None,
  horizon: float | None = None,
) -> Float[Array, "*batch frames proposals"]:
  """Rewards proposals that overlap well-scored proposals of nearby frames.

  The new score of proposal i is

    s_i * sum over j of IoU(i, j) * d_j * s_j / |time_i - time_j|,

  where j runs over the valid proposals of the other frames. Batch axes
  broadcast, so many sentences can share one video's boxes. Memory is linear in
  the number of frames.

  Args:
    boxes: x0, y0, x1, y1, in any unit.
    scores: s, how well each box matches the sentence. Not logits: the formula
      needs values that are at least 0.
    objectness: d, the chance that each box holds any object.
    valid: false for slots that only pad. They may hold anything, even NaN.
    times: when each frame is shown; 0, 1, 2, ... by default. Frames with the
      same time count as one frame.
    horizon: frames further apart in time than this do not count.

  Returns:
    Float32 scores, 0 for invalid slots and for proposals that overlap nothing.
  """
  valid = jnp.asarray(valid, bool)
  boxes = jnp.where(valid[..., None], jnp.float32(boxes), 0)
  scores = jnp.where(valid, jnp.float32(scores), 0)
  votes = jnp.where(valid, jnp.float32(objectness) * scores, 0)
  frames = boxes.shape[-3]
  times = jnp.arange(frames) if times is None else jnp.asarray(times)
  reach = jnp.inf if horizon is None else horizon

  def add_offset(offset: Array, support: Array) -> Array:
    """Pairs every frame with the one `offset` places before it, cyclically."""
    others = jnp.roll(times, offset, axis=-1)
    gap = jnp.maximum(times, others) - jnp.minimum(times, others)
    counts = (gap > 0) & (gap <= reach)

    def add() -> Array:
      weights = jnp.where(counts, 1 / jnp.where(counts, gap, 1), 0)
      weighted = jnp.roll(votes, offset, axis=-2) * weights[..., None]
      other_boxes = jnp.roll(boxes, offset, axis=-3)
      overlaps = iou(boxes[..., None, :, :], other_boxes[..., None, :])
      return support + (overlaps * weighted[..., None]).sum(axis=-2)

    return jax.lax.cond(counts.any(), add, lambda: support)

  shape = jnp.broadcast_shapes(boxes.shape[:-1], votes.shape, (*times.shape, 1))
  support = jax.lax.fori_loop(
    1, frames, add_offset, jnp.zeros(shape, "float32")
  )
  return scores * support
