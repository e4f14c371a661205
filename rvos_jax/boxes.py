"""Box arithmetic. A box is x0, y0, x1, y1."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float


def area(boxes: Float[Array, "... 4"]) -> Float[Array, "..."]:
  width, height = boxes[..., 2] - boxes[..., 0], boxes[..., 3] - boxes[..., 1]
  return width.clip(0) * height.clip(0)


def iou(
  a: Float[Array, "... 4"], b: Float[Array, "... 4"]
) -> Float[Array, "..."]:
  """Intersection over union, broadcast; 0 between boxes without area."""

  def overlap(axis: int) -> Array:
    start = jnp.maximum(a[..., axis], b[..., axis])
    return (jnp.minimum(a[..., axis + 2], b[..., axis + 2]) - start).clip(0)

  shared = overlap(0) * overlap(1)
  union = area(a) + area(b) - shared
  return shared / jnp.where(union > 0, union, 1)


def enclosing(mask: Bool[Array, "h w"]) -> Float[Array, "4"]:
  """The box around a mask, in fractions of its size; all of it if empty."""
  columns, rows = mask.any(axis=0), mask.any(axis=1)
  starts = [line.argmax() / len(line) for line in (columns, rows)]
  ends = [1 - line[::-1].argmax() / len(line) for line in (columns, rows)]
  return jnp.stack([*starts, *ends])
