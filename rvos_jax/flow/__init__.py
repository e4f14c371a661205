"""Optical flow: its estimators, and what the methods make of it."""

from rvos_jax.flow.dis import Dis
from rvos_jax.flow.estimator import (
  Flow,
  FlowEstimator,
  FlowPair,
  flow_of_every_frame,
  resize_flow,
)
from rvos_jax.flow.flo import FloFiles
from rvos_jax.flow.motion import (
  Magnitude,
  Motion,
  motion_magnitude,
  stream_motion,
  warp_mask,
)
from rvos_jax.flow.options import choose_estimator, estimator_for
from rvos_jax.flow.picture import flow_picture

__all__ = [
  "Dis",
  "FloFiles",
  "Flow",
  "FlowEstimator",
  "FlowPair",
  "Magnitude",
  "Motion",
  "choose_estimator",
  "estimator_for",
  "flow_of_every_frame",
  "flow_picture",
  "motion_magnitude",
  "resize_flow",
  "stream_motion",
  "warp_mask",
]
