"""OpenCV's dense inverse search (Kroeger et al. 2016). It needs no weights."""

import itertools
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from rvos_jax.flow.estimator import Flow, FlowPair
from rvos_jax.video import Video

# Larger frames are matched at DAVIS's width, which bounds the cost.
_MAX_SIDE = 854
# Smaller ones leave OpenCV's pyramid without a level.
_MIN_SIDE = 64


class Dis:
  """The default estimator."""

  @property
  def settings(self) -> dict[str, Any]:
    return {"estimator": "dis"}

  def flows(self, video: Video) -> Iterator[FlowPair]:
    size = np.array([video.width, video.height])
    scale = min(1, _MAX_SIDE / size.max())
    small = np.maximum(size * scale, _MIN_SIDE).round().astype(int)
    # A matcher keeps buffers, so videos on other threads cannot share one.
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

    def prepare(frame: np.ndarray) -> np.ndarray:
      grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
      return cv2.resize(grey, small.tolist(), interpolation=cv2.INTER_AREA)

    def match(source: np.ndarray, target: np.ndarray) -> Flow:
      flow = matcher.calc(source, target, None)  # type: ignore[call-overload]
      return cv2.resize(flow * (size / small).astype(np.float32), size.tolist())

    for earlier, later in itertools.pairwise(map(prepare, video.read())):
      yield FlowPair(match(earlier, later), match(later, earlier))
