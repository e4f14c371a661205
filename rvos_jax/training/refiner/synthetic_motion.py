"""Flow magnitude for a still, as if its object and its camera had moved.

Exact flow would give the mask away, and a network would learn to copy it. So,
like an estimator's, this flow is blurred, blotchy and astray at the outline.
"""

import cv2
import numpy as np
from jaxtyping import Float, UInt8

from rvos_jax.flow import Flow, Magnitude, motion_magnitude
from rvos_jax.models.refiner.views import Pair, size_of

# The flow is drawn on a grid whose longer side has this many cells.
_GRID_SIDES = (16, 64)
_BLOTCHES = 10  # along each side

# Standard deviations, as fractions of the longer side.
_SHIFT = 0.03
_OBJECT_DEFORMATION = 0.1
_BACKGROUND_DEFORMATION = 0.02
_MAX_NOISE = 0.015
_MAX_STRAY = 0.06
# The pixels along that side, which only settle what counts as motionless.
_NOMINAL_SIDE = 400


def synthesise_magnitude(
  mask: UInt8[np.ndarray, "h w"], rng: np.random.Generator
) -> Magnitude:
  """Moves the object, which is 255, and the rest by separate affine maps."""
  size = size_of(mask)
  grid = np.ceil(size * rng.uniform(*_GRID_SIDES) / size.max()).astype(int)
  coarse = cv2.resize(mask, grid.tolist(), interpolation=cv2.INTER_AREA)
  cells = np.stack(np.meshgrid(*map(np.arange, grid)), axis=-1)
  points = (cells - grid / 2) / grid.max()

  def flow() -> Flow:
    astray = cells + _blotches(grid, _MAX_STRAY, rng) * grid.max()
    x, y = np.moveaxis(astray.astype(np.float32), -1, 0)
    share = (
      cv2.remap(
        coarse, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
      )[..., None]
      / 255
    )
    return _NOMINAL_SIDE * (
      share * _affine(points, _OBJECT_DEFORMATION, rng)
      + (1 - share) * _affine(points, _BACKGROUND_DEFORMATION, rng)
      + _blotches(grid, _MAX_NOISE, rng)
    )

  forward, backward = flow(), flow()
  return cv2.resize(motion_magnitude([forward, backward]), size.tolist())


def _affine(
  points: Float[np.ndarray, "y x 2"],
  deformation: float,
  rng: np.random.Generator,
) -> Flow:
  return points @ rng.normal(0, deformation, (2, 2)) + rng.normal(0, _SHIFT, 2)


def _blotches(grid: Pair, max_spread: float, rng: np.random.Generator) -> Flow:
  values = rng.normal(0, rng.uniform(0, max_spread), (_BLOTCHES, _BLOTCHES, 2))
  return cv2.resize(values, grid.tolist(), interpolation=cv2.INTER_CUBIC)
