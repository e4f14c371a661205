"""OpenCV's dense inverse search (Kroeger et al. 2016). It needs no weights."""

import itertools
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from jaxtyping import UInt8

from rvos_jax.flow.estimator import Flow, FlowPair
from rvos_jax.video import Frame, Video

# Larger frames are matched at DAVIS's width, which bounds the cost.
_MAX_SIDE = 854
# Smaller ones leave OpenCV's pyramid without a level.
_MIN_SIDE = 64

_Grey = UInt8[np.ndarray, "rows columns"]


class Dis:
  """The default estimator."""

  @property
  def settings(self) -> dict[str, Any]:
    return {"estimator": "dis"}

  def flows(self, video: Video) -> Iterator[FlowPair]:
    match = _Matcher(video)
    for earlier, later in match.pairs():
      yield FlowPair(match(earlier, later), match(later, earlier))

  def forward_flows(self, video: Video) -> Iterator[Flow]:
    match = _Matcher(video)
    return itertools.starmap(match, match.pairs())


class _Matcher:
  """It keeps buffers, so videos on other threads cannot share one."""

  def __init__(self, video: Video):
    self._video = video
    self._size = np.array([video.width, video.height])
    scale = min(1, _MAX_SIDE / self._size.max())
    self._small = np.maximum(self._size * scale, _MIN_SIDE).round().astype(int)
    self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

  def pairs(self) -> Iterator[tuple[_Grey, _Grey]]:
    return itertools.pairwise(map(self._prepare, self._video.read()))

  def __call__(self, source: _Grey, target: _Grey) -> Flow:
    flow = self._dis.calc(source, target, None)  # type: ignore[call-overload]
    zoom = (self._size / self._small).astype(np.float32)
    return cv2.resize(flow * zoom, self._size.tolist())

  def _prepare(self, frame: Frame) -> _Grey:
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, self._small.tolist(), interpolation=cv2.INTER_AREA)
