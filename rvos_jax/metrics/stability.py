"""Temporal instability T, as Perazzi et al. (2016) define it for DAVIS."""

import math

import cv2
import numpy as np
from jaxtyping import Float, Int

from rvos_jax.masks import Mask

_POLYGON_TOLERANCE = 3  # pixels
_POINT_SPACING = 3  # pixels
_ANGLES = 12
_RADII = np.geomspace(1 / 8, 2, 5).tolist()  # in mean distances between points
_BINS = _ANGLES * len(_RADII)
_SCALE = 5  # the toolkit's factor, which brings T near the range of J and F
# Memory is quadratic in points, and the contour of noise can have 100,000.
_MAX_POINTS = 4096
_ROWS_IN_CACHE = 16

ShapeContexts = Float[np.ndarray, "points bins"]
Costs = Float[np.ndarray, "rows columns"]


class Instability:
  """The mean change of shape between consecutive masks, fed one at a time."""

  def __init__(self) -> None:
    self._previous: ShapeContexts | None = None
    self._changes: list[float] = []

  def add(self, mask: Mask) -> None:
    current = shape_contexts(contour_points(mask)) if mask.box else None
    if current is not None and self._previous is not None:
      self._changes.append(matching_cost(chi_squared(self._previous, current)))
    self._previous = current

  @property
  def mean(self) -> float | None:
    """T; None unless the object shows in two consecutive frames."""
    return _SCALE * float(np.mean(self._changes)) if self._changes else None


def contour_points(mask: Mask) -> Float[np.ndarray, "points 2"]:
  """Samples the simplified contour of `mask` that has the most corners."""
  # Tracing at twice the size follows the pixels' edges, not their centres.
  doubled = cv2.resize(
    mask.pixels.view(np.uint8),
    None,
    fx=2,
    fy=2,
    interpolation=cv2.INTER_NEAREST,
  )
  contours, _ = cv2.findContours(
    doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
  )
  polygons = (
    cv2.approxPolyDP((contour + 1) // 2, _POLYGON_TOLERANCE, closed=True)
    for contour in contours
  )
  corners = max(polygons, key=len)[:, 0]
  edges = np.roll(corners, -1, axis=0) - corners
  steps = np.ceil(np.hypot(*edges.T) / _POINT_SPACING).astype(int).clip(min=1)
  edge = np.repeat(np.arange(len(steps)), steps)
  step = np.arange(len(edge)) - (steps.cumsum() - steps)[edge]
  points = corners[edge] + edges[edge] * (step / steps[edge])[:, None]
  return points[:: math.ceil(len(points) / _MAX_POINTS)]


def shape_contexts(points: Float[np.ndarray, "points 2"]) -> ShapeContexts:
  """Returns each point's log-polar histogram of all points, summing to 1."""
  x, y = points.T.astype(np.float32, order="C")
  distances, degrees = cv2.cartToPolar(
    x - x[:, None], y - y[:, None], angleInDegrees=True
  )
  # Ring 0 gathers the points beyond the last radius, and is dropped.
  rings = np.zeros(distances.shape, np.uint8)
  mean_distance = cv2.mean(distances)[0] or 1
  for radius in _RADII:
    rings += (distances < radius * mean_distance).view(np.uint8)
  sectors = (degrees / (360 / _ANGLES)).astype(np.uint8)
  bins = rings * _ANGLES + np.minimum(sectors, _ANGLES - 1)
  slots = _ANGLES + _BINS
  counts = np.bincount(
    (bins + slots * np.arange(len(x))[:, None]).ravel(),
    minlength=slots * len(x),
  ).reshape(-1, slots)[:, _ANGLES:]
  return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)


def chi_squared(first: ShapeContexts, second: ShapeContexts) -> Costs:
  """Returns ½ Σ (g - h)² / (g + h) for every pair of histograms.

  As each sums to 1, this is 1 - 2 Σ 1 / (1/g + 1/h): half the operations, and
  empty bins drop out. Neighbouring points share most of their empty bins.
  """
  with np.errstate(divide="ignore"):
    rows, columns = 1 / first.T, np.ascontiguousarray(1 / second.T)
  sums = np.empty((len(first), len(second)), np.float32)
  for start in range(0, len(first), _ROWS_IN_CACHE):
    block = slice(start, start + _ROWS_IN_CACHE)
    used = first[block].any(axis=0)
    terms = rows[used, block, None] + columns[used, None]
    np.divide(1, terms, out=terms).sum(axis=0, out=sums[block])
  return (1 - 2 * sums).clip(min=0)


def matching_cost(costs: Costs) -> float:
  """Returns the mean cost of matching two closed contours, point to point."""
  rows, columns = cheapest_path(costs)
  # Where each contour starts is arbitrary; restart both after a sure match.
  surest = costs[rows, columns].argmin()
  costs = np.roll(costs, (-1 - rows[surest], -1 - columns[surest]), (0, 1))
  pairs = cheapest_path(costs)
  pairs = pairs[:, costs[*pairs].argsort(kind="stable")]
  for contour in range(2):
    _, cheapest = np.unique(pairs[contour], return_index=True)
    pairs = pairs[:, np.sort(cheapest)]
  return float(costs[*pairs].mean())


def cheapest_path(costs: Costs) -> Int[np.ndarray, "2 steps"]:
  """Returns the rows and columns of the dynamic time warping of `costs`."""
  # totals[i + 1, j + 1] is the cost of the cheapest path to costs[i, j].
  totals = np.full(np.add(costs.shape, 1), np.inf, np.float32)
  totals[0, 0] = 0
  # A path enters a row once and then walks along it, so a running minimum over
  # the places of entry fills the whole row at once.
  walks = np.zeros_like(totals[1:])
  costs.cumsum(axis=1, out=walks[:, 1:])
  for diagonal, above, row, skipped, walked in zip(
    totals[:-1, :-1],
    totals[:-1, 1:],
    totals[1:, 1:],
    walks[:, :-1],
    walks[:, 1:],
    strict=True,
  ):
    np.minimum(diagonal, above, out=row)
    row -= skipped
    np.fmin.accumulate(row, out=row)
    row += walked
  total_at = totals.data
  i, j = costs.shape
  path = []
  while i:
    path.append((i - 1, j - 1))
    i, j = min((i - 1, j - 1), (i - 1, j), (i, j - 1), key=total_at.__getitem__)
  return np.array(path[::-1]).T
