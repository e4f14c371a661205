"""The one interface behind which every source of optical flow sits."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from jaxtyping import Float32

from rvos_jax.video import Video

# How far each pixel moves, in pixels: to the right, then down.
Flow = Float32[np.ndarray, "height width 2"]

# In pixels. Stretching a smaller peak to full scale would show only noise.
LEAST_PEAK = 1.0


class FlowPair(NamedTuple):
  """The motion between two consecutive frames."""

  forward: Flow  # of the earlier frame's pixels, to the later frame
  backward: Flow  # of the later frame's pixels, to the earlier frame


class FlowEstimator(Protocol):
  """Takes a whole video, so that it may batch frames or not decode them."""

  @property
  def settings(self) -> dict[str, Any]:
    """Tells this source of flow from another, in values that JSON holds."""

  def flows(self, video: Video) -> Iterator[FlowPair]:
    """Yields the `len(video) - 1` pairs in order, at the size of the frames."""

  def forward_flows(self, video: Video) -> Iterator[Flow]:
    """Yields only the forward flow of each pair, for half the work."""


def flow_of_every_frame(
  video: Video, forward_flows: Iterable[Flow]
) -> Iterator[Flow]:
  """Extends the flows from each frame to the next to all `len(video)` frames.

  The last frame repeats the flow before it, and a single picture is at rest.
  """
  flow = np.zeros((video.height, video.width, 2), np.float32)
  for flow in forward_flows:
    yield flow
  yield flow


def resize_flow(flow: Flow, height: int, width: int) -> Flow:
  """Returns the flow of the same frames at another size, in its pixels."""
  zoom = np.array([width / flow.shape[1], height / flow.shape[0]], np.float32)
  method = cv2.INTER_AREA if zoom.max() < 1 else cv2.INTER_LINEAR
  return cv2.resize(flow * zoom, (width, height), interpolation=method)
