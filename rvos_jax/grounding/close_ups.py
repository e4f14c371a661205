"""A closer look at one candidate: its outline, colours and second opinion."""

import cv2
import numpy as np

from rvos_jax.grounding.candidates import Candidates, CloseUp
from rvos_jax.grounding.colours import colour_share
from rvos_jax.grounding.interfaces import Matcher, Outliner, Picture
from rvos_jax.masks import Mask, stack_masks

_SIDE = 224
_MARGIN = 1.15
_BLUR = 5  # pixels of the portrait
_NO_OPINION = -6.0  # a logit that speaks neither for nor against
_FADE = 0.4  # towards mid-grey


def look_closely(
  candidates: Candidates,
  candidate: int,
  key: int,
  *,
  outliner: Outliner,
  matcher: Matcher | None,
) -> CloseUp:
  thing, frame = candidates.thing, int(candidates.frames[key])
  mask, quality = outliner.outline(frame, candidates.boxes[candidate, key])
  picture = outliner.picture(frame)
  texts = f"a {thing.head}", f"a {thing.description}"
  head = description = _NO_OPINION
  if matcher:
    head, description = matcher.logits(portrait(picture, mask), texts)
  shares = [colour_share(picture, mask, colour) for colour in thing.colours]
  return CloseUp(
    candidate,
    key,
    mask,
    quality,
    head,
    description,
    colour=min(shares, default=1.0),
  )


def portrait(picture: Picture, mask: Mask) -> Picture:
  """A square around the object, with all else blurred and drained of colour.

  A neighbour's red shirt then counts for nothing, while the object keeps the
  setting that helps to tell what it is.
  """
  height, width, _ = picture.shape
  corners = np.reshape(mask.box or (0, 0, width, height), (2, 2))
  side = round(np.ptp(corners, axis=0).max() * _MARGIN) + 8
  left, top = (corners.mean(axis=0) - side / 2).round().astype(int)

  def cut(pixels: np.ndarray) -> np.ndarray:
    inside = pixels[max(top, 0) : top + side, max(left, 0) : left + side]
    scale = _SIDE / side
    size = np.maximum(np.multiply(inside.shape[1::-1], scale), 1).astype(int)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    x, y = np.minimum(np.maximum([-left, -top], 0) * scale, _SIDE - size)
    square = np.zeros((_SIDE, _SIDE, *pixels.shape[2:]), np.float32)
    square[int(y) : int(y) + size[1], int(x) : int(x) + size[0]] = cv2.resize(
      inside, size.tolist(), interpolation=how
    )
    return square

  sharp = cut(picture)
  alpha = cut(stack_masks([mask], height, width)[0] * np.uint8(255)) / 255
  faded = cv2.GaussianBlur(sharp.mean(axis=2), (0, 0), _BLUR)
  faded += _FADE * (127.5 - faded)
  blend = alpha[..., None] * sharp + ((1 - alpha) * faded)[..., None]
  return blend.round().astype(np.uint8)
