"""Where to look. Windows and boxes are in fractions of the frame."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float

from rvos_jax import boxes
from rvos_jax.presets import Window

WHOLE_FRAME = np.array([0, 0, 1, 1], np.float32)

_KEPT = 0.99  # of a window's sides, from one frame to the next
_LOOSEST = 1.8  # times the fitted sides; short of what `dwarfs` reframes


def around(
  box: Float[Array, "4"], frame_size: Float[ArrayLike, "2"], settings: Window
) -> Float[Array, "4"]:
  """The window that shows `box` with room to move, slid inside the frame."""
  frame_size = jnp.asarray(frame_size)
  sides = (box[2:] - box[:2]) * frame_size
  sides += 2 * settings.margin * jnp.sqrt(sides.prod())
  sides = sides.clip(settings.least_side * jnp.sqrt(frame_size.prod()))
  return _centred((box[:2] + box[2:]) / 2, (sides / frame_size).clip(max=1))


def shrunk_slowly(
  fitted: Float[Array, "4"], last: Float[Array, "4"]
) -> Float[Array, "4"]:
  """`fitted`, kept nearly as large as the `last` window was.

  A mask also shrinks when its object goes behind something. The window has to
  hold the part that comes out on the other side.
  """
  sides = fitted[2:] - fitted[:2]
  held = (_KEPT * (last[2:] - last[:2])).clip(sides, _LOOSEST * sides)
  return _centred((fitted[:2] + fitted[2:]) / 2, held)


def moved_to_peak(
  window: Float[Array, "4"], logits: Float[Array, "n n"]
) -> Float[Array, "4"]:
  """`window`, moved to the highest of the `logits` that cover the frame."""
  row, column = jnp.unravel_index(logits.argmax(), logits.shape)
  peak = (jnp.stack([column, row]) + 0.5) / len(logits)
  return _centred(peak, window[2:] - window[:2])


def _centred(centre: Float[Array, "2"], sides: Float[Array, "2"]) -> Array:
  corner = (centre - sides / 2).clip(0, 1 - sides)
  return jnp.concatenate([corner, corner + sides])


def mask_box(
  mask: Bool[Array, "h w"], window: Float[Array, "4"]
) -> Float[Array, "4"]:
  """The box of a mask that was drawn in `window`."""
  corners = boxes.enclosing(mask).reshape(2, 2)
  return (window[:2] + corners * (window[2:] - window[:2])).reshape(4)


def cuts(window: Float[Array, "4"], box: Float[Array, "4"]) -> Bool[Array, ""]:
  """Whether `box` reaches an edge of the window that is not the frame's."""
  slack = jnp.tile(window[2:] - window[:2], 2) / 100
  is_inner_edge = jnp.abs(window - WHOLE_FRAME) > slack
  return (is_inner_edge & (jnp.abs(box - window) < slack)).any()


def dwarfs(
  window: Float[Array, "4"], fitted: Float[Array, "4"]
) -> Bool[Array, ""]:
  """Whether `fitted` would show the object at over twice the scale."""
  return boxes.area(window) > 4 * boxes.area(fitted)


def is_whole(window: Float[Array, "4"]) -> Bool[Array, ""]:
  return boxes.area(window) > 0.99
