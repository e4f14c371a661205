"""The one interface behind which every source of optical flow sits."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from jaxtyping import Float32

from rvos_jax.video import Video

# How far each pixel moves, in pixels: to the right, then down.
Flow = Float32[np.ndarray, "height width 2"]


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
