"""Temporal consistency over all pairs of frames, with 100 proposals on each.

NumPy works in float32 and in place, on blocks that fit the cache, and computes
each overlap once for both of its boxes. On the long video it scores only the
first frames, and its time is scaled up by the share of the pairs that it saw.
"""

import numpy as np

from benchmarks.speed.measuring import Measurement, cold_and_warm
from benchmarks.speed.side import Side

_BLOCK = 8  # frames; 5 to 10 are equally fast, and 50 much slower
_MOST_SCORED = 100  # frames


def sides(options):
  shapes = [(100, 100), (2000, 100)] if options.size == "full" else [(101, 3)]
  for frames, proposals in shapes:
    for name, function in (("rvos-jax", "ours"), ("NumPy", "with_numpy")):
      yield Side(
        case=f"{frames} frames of {proposals} proposals",
        name=name,
        function=f"consistency:{function}",
        arguments={"frames": frames, "proposals": proposals},
        is_peer=name == "NumPy",
      )


def ours(frames, proposals):
  import jax

  from rvos_jax import temporal_consistency

  inputs, outputs = _proposals(frames, proposals), []
  jax.local_devices()
  cold, warm = cold_and_warm(
    lambda: outputs.append(np.asarray(temporal_consistency(*inputs))),
    repeats=9 if frames <= _MOST_SCORED else 1,
  )
  output = outputs[-1][:_MOST_SCORED]
  return Measurement(seconds=warm, cold_seconds=cold, output=output)


def with_numpy(frames, proposals):
  inputs, outputs = _proposals(frames, proposals), []
  scored = min(frames, _MOST_SCORED)
  cold, warm = cold_and_warm(
    lambda: outputs.append(_blocked(*inputs, scored)),
    repeats=9 if scored == frames else 1,
  )
  later = np.arange(frames)[::-1]
  share = later[:scored].sum() / later.sum()
  return Measurement(
    seconds=warm / share,
    cold_seconds=cold / share,
    output=outputs[-1],
    notes={"share of the pairs timed": share},
  )


def _proposals(*shape):
  rng = np.random.default_rng(0)
  corners, extents = rng.random((2, *shape, 2), np.float32)
  boxes = np.concatenate([corners, corners + extents + 0.01], axis=-1)
  return boxes, *rng.random((2, *shape), np.float32), np.ones(shape, bool)


def _blocked(boxes, scores, objectness, valid, scored):
  frames, proposals = scores.shape
  votes, support = objectness * scores * valid, np.zeros_like(scores)
  x0, y0, x1, y1 = np.moveaxis(boxes, -1, 0).copy()
  area = (x1 - x0) * (y1 - y0)
  buffers = np.empty((3, _BLOCK * proposals**2), np.float32)
  for frame in range(scored):
    for start in range(frame + 1, frames, _BLOCK):
      block = slice(start, min(start + _BLOCK, frames))
      size = (block.stop - start) * proposals**2
      width, height, spare = (x[:size].reshape(proposals, -1) for x in buffers)
      for low, high, side in ((x0, x1, width), (y0, y1, height)):
        np.minimum(high[frame, :, None], high[block].ravel(), out=side)
        side -= np.maximum(low[frame, :, None], low[block].ravel(), out=spare)
        np.maximum(side, 0, out=side)
      shared = np.multiply(width, height, out=width)
      union = np.add(area[frame, :, None], area[block].ravel(), out=spare)
      union -= shared
      overlaps = np.divide(shared, union, out=shared)
      gaps = np.arange(start, block.stop, dtype=np.float32)[:, None] - frame
      support[frame] += overlaps @ (votes[block] / gaps).ravel()
      support[block] += (votes[frame] @ overlaps).reshape(-1, proposals) / gaps
  return (scores * valid * support)[:scored]
