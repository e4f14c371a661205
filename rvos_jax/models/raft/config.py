"""RAFT's two published sizes."""

import dataclasses
from typing import Literal

Norm = Literal["instance", "batch"] | None

# Of the grid on which flow is estimated, in pixels.
STRIDE = 8


@dataclasses.dataclass(frozen=True, kw_only=True)
class RaftConfig:
  """The widths of the layers, and the choices in which the sizes differ."""

  # The stem has the width of the first stage.
  stage_widths: tuple[int, int, int]
  bottleneck: bool
  feature_width: int
  context_width: int
  context_norm: Norm

  # Of the window that is looked up at each level of the correlation pyramid.
  radius: int
  correlation_widths: tuple[int, ...]
  flow_widths: tuple[int, int]
  motion_width: int
  state_width: int
  gru_kernels: tuple[tuple[int, int], ...]
  head_width: int
  # Otherwise the coarse flow is enlarged bilinearly.
  learned_upsampling: bool

  levels: int = 4
  iterations: int = 12


LARGE = RaftConfig(
  stage_widths=(64, 96, 128),
  bottleneck=False,
  feature_width=256,
  context_width=128,
  context_norm="batch",
  radius=4,
  correlation_widths=(256, 192),
  flow_widths=(128, 64),
  motion_width=128,
  state_width=128,
  gru_kernels=((1, 5), (5, 1)),
  head_width=256,
  learned_upsampling=True,
)
SMALL = RaftConfig(
  stage_widths=(32, 64, 96),
  bottleneck=True,
  feature_width=128,
  context_width=64,
  context_norm=None,
  radius=3,
  correlation_widths=(96,),
  flow_widths=(64, 32),
  motion_width=82,
  state_width=96,
  gru_kernels=((3, 3),),
  head_width=128,
  learned_upsampling=False,
)
