"""The estimator that a command's `--flow` names."""

import os

from rvos_jax.flow.dis import Dis
from rvos_jax.flow.estimator import FlowEstimator
from rvos_jax.flow.flo import FloFiles


def choose_estimator(flow: str | os.PathLike[str]) -> FlowEstimator:
  """Takes `dis`, or a folder of `.flo` files."""
  return Dis() if flow == "dis" else FloFiles(flow)
