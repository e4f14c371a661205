"""Follows the train steps: their scores, their speed and their health."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

import jax
import numpy as np
from clu import metrics

from rvos_jax.errors import TrainingError
from rvos_jax.training.step import Scores, StepReport
from rvos_jax.training.task import Batch


def mean_scores(batches: Sequence[Scores], count: int) -> dict[str, float]:
  """Averages each score over the first `count` examples."""
  joined: Mapping[str, np.ndarray] = jax.tree.map(
    lambda *rows: np.concatenate(rows)[:count], *batches
  )
  return {
    name: float(metrics.Average.from_model_output(values).compute())
    for name, values in joined.items()
  }


class Progress:
  """Reads each step's report one step late, so that devices never idle."""

  def __init__(self, batch_size: int):
    self._batch_size = batch_size
    self._pending: tuple[int, StepReport] | None = None
    self._reset()

  def timed(self, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Yields `batches`, counting the time spent waiting for them."""
    asked = time.perf_counter()
    for batch in batches:
      self._waited += time.perf_counter() - asked
      yield batch
      asked = time.perf_counter()

  def add(self, step: int, report: StepReport) -> None:
    self.settle()
    self._pending = step, report

  def settle(self) -> None:
    """Waits for the last step.

    Raises:
      TrainingError: it left a number that is not finite.
    """
    if self._pending is None:
      return
    (step, report), self._pending = jax.device_get(self._pending), None
    if not report.finite:
      raise TrainingError(
        f"the loss or the weights are not finite at step {step}; no checkpoint"
        " holds that step, and earlier ones are kept"
      )
    self._reports.append(report)

  def skip(self, seconds: float) -> None:
    """Leaves time that was not spent training out of the speed."""
    self._since += seconds

  def summary(self) -> dict[str, float]:
    """The figures since the last summary."""
    self.settle()
    seconds = time.perf_counter() - self._since
    examples = len(self._reports) * self._batch_size
    norms = [report.gradient_norm for report in self._reports]
    summary = {
      **mean_scores([report.scores for report in self._reports], examples),
      "gradient_norm": float(np.mean(norms)),
      "examples_per_second": examples / seconds,
      "data_wait_fraction": self._waited / seconds,
    }
    self._reset()
    return summary

  def _reset(self) -> None:
    self._reports: list[StepReport] = []
    self._since = time.perf_counter()
    self._waited = 0.0
