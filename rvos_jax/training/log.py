"""What a run shows: lines on the terminal, and TensorBoard events."""

from collections.abc import Mapping, Sequence

import jax
import numpy as np
import tensorboardX
from clu import parameter_overview
from etils import epath
from jaxtyping import UInt8

from rvos_jax.training.step import Weights


def say(line: str) -> None:
  """Prints on the first host."""
  if jax.process_index() == 0:
    print(line, flush=True)


class Log:
  """Every host may call it, and the first one writes."""

  def __init__(self, workdir: epath.Path, *, start: int):
    self._workdir = workdir
    self._is_first_host = jax.process_index() == 0
    self._writer = tensorboardX.SummaryWriter(
      str(workdir / "tensorboard"),
      # Hides what an earlier attempt logged after its last checkpoint.
      purge_step=start + 1,
      write_to_disk=self._is_first_host,
    )

  def parameters(self, weights: Weights) -> None:
    if self._is_first_host:
      table = parameter_overview.get_parameter_overview(
        weights, include_stats=False
      )
      (self._workdir / "parameters.txt").write_text(table + "\n")

  def scalars(self, step: int, group: str, values: Mapping[str, float]) -> None:
    for name, value in values.items():
      self._writer.add_scalar(f"{group}/{name}", value, step)
    self._writer.flush()
    figures = ", ".join(f"{name} {value:.4g}" for name, value in values.items())
    say(f"step {step} {group}: {figures}")

  def pictures(
    self, step: int, pictures: Sequence[UInt8[np.ndarray, "h w 3"]]
  ) -> None:
    for number, picture in enumerate(pictures):
      self._writer.add_image(f"eval/{number}", picture, step, dataformats="HWC")

  def close(self) -> None:
    self._writer.close()
