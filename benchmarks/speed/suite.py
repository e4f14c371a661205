"""Finds the rows, and runs them one after another."""

import collections
import dataclasses
import importlib
import pathlib
import re
import time
import traceback
from collections.abc import Iterator, Mapping

from benchmarks.speed import report
from benchmarks.speed.measuring import CannotRunError
from benchmarks.speed.running import Outcome, run_side
from benchmarks.speed.side import Options, Side

# What a run that is short of time does first.
_FIRST = ("tracker", "first_mask", "file_to_masks", "sentences")


def row_names() -> list[str]:
  """Reads the sources, since no one Python can import every module here."""
  paths = sorted(pathlib.Path(__file__).parent.glob("*.py"))
  found = [
    p.stem for p in paths if re.search(r"(?m)^def sides\(", p.read_text())
  ]
  return list(dict.fromkeys([*_FIRST, *found]))


@dataclasses.dataclass
class Suite:
  options: Options
  rates: Mapping[str, float]
  deadline: float | None = None  # on `time.monotonic`
  side_limit: float | None = None  # seconds
  wanted: re.Pattern[str] | str = ""  # in "case: name"
  _done: dict[str, Outcome] = dataclasses.field(default_factory=dict)

  def run(self, row: str) -> dict[str, report.Entry]:
    """Returns each case of a row, summarised."""
    cases = collections.defaultdict(list)
    for side, outcome in self._outcomes(row):
      cases[side.case].append((side, outcome))
    return {
      title: report.summarise(outcomes, self.rates)
      for title, outcomes in cases.items()
    }

  def _outcomes(self, row: str) -> Iterator[tuple[Side, Outcome]]:
    rest = Side(case="not run", name="this row", function="")
    try:
      self._limit()
      module = importlib.import_module(f"benchmarks.speed.{row}")
      for side in module.sides(self.options):
        if re.search(self.wanted, f"{side.case}: {side.name}"):
          yield side, self._outcome(side)
          rest = dataclasses.replace(rest, name="the rest of this row")
    except (CannotRunError, ModuleNotFoundError) as error:
      yield rest, Outcome(reason=str(error))
    except Exception as error:
      traceback.print_exc()
      yield rest, Outcome(reason=repr(error), has_failed=True)

  def _outcome(self, side: Side) -> Outcome:
    call = repr((side.function, side.arguments, side.environment, side.is_peer))
    if call not in self._done:
      self._done[call] = run_side(
        side,
        scratch=self.options.scratch,
        peer_python=self.options.peer_python,
        limit=self._limit(),
      )
    outcome = self._done[call]
    measurement = outcome.measurement and side.view(outcome.measurement)
    return dataclasses.replace(outcome, measurement=measurement)

  def _limit(self) -> float | None:
    if self.deadline is None:
      return self.side_limit
    if (left := self.deadline - time.monotonic()) <= 0:
      raise CannotRunError("the run is out of time")
    return min(left, self.side_limit or left)
