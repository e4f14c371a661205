"""Khoreva et al.'s two uses of flow: a picture of motion, and mask warping."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from jaxtyping import Bool, UInt8

from rvos_jax.flow.estimator import LEAST_PEAK, Flow, FlowEstimator
from rvos_jax.video import Frame, Video

Magnitude = UInt8[np.ndarray, "height width"]


class Motion(NamedTuple):
  """A frame and its motion."""

  index: int  # type: ignore[assignment]
  image: Frame
  magnitude: Magnitude
  backward: Flow | None  # to the previous frame; None on the first
  forward: Flow | None  # to the next frame; None on the last


def stream_motion(video: Video, estimator: FlowEstimator) -> Iterator[Motion]:
  """Yields every frame in order, holding the flow of two at a time.

  An end frame's magnitude comes from its one neighbour. A single picture's is
  zero.
  """
  pairs = itertools.chain(estimator.flows(video), [(None, None)])
  backward = None
  for index, (image, (forward, next_backward)) in enumerate(
    zip(video.read(), pairs, strict=True)
  ):
    flows = [flow for flow in (forward, backward) if flow is not None]
    magnitude = (
      motion_magnitude(flows) if flows else np.zeros_like(image[..., 0])
    )
    yield Motion(index, image, magnitude, backward, forward)
    backward = next_backward


def motion_magnitude(flows: Sequence[Flow]) -> Magnitude:
  """The mean length of a frame's flows, each less its median, peaking at 255.

  The median stands for the camera's motion. A peak below one pixel stays
  below 255, so that a motionless clip is black.
  """
  length = np.mean([_length_from_median(flow) for flow in flows], axis=0)
  scale = 255 / max(length.max(), LEAST_PEAK)
  return np.rint(length * scale).astype(np.uint8)


def warp_mask(
  previous_mask: Bool[np.ndarray, "height width"], backward: Flow
) -> Bool[np.ndarray, "height width"]:
  """Carries a mask to the next frame, along that frame's `backward` flow.

  What comes from outside the picture is background.
  """
  height, width = previous_mask.shape
  rows, columns = np.indices((height, width), np.float32, sparse=True)
  warped = cv2.remap(
    previous_mask.astype(np.uint8),
    columns + backward[..., 0],
    rows + backward[..., 1],
    cv2.INTER_NEAREST,
  )
  return warped != 0


def _length_from_median(flow: Flow) -> np.ndarray:
  x, y = (flow[..., axis] - np.median(flow[..., axis]) for axis in (0, 1))
  return np.sqrt(x * x + y * y)
