"""Compares the sides of a case, as plain data and as text."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.speed.running import Outcome
from benchmarks.speed.side import Side

Entry = dict[str, Any]


def summarise(
  outcomes: Sequence[tuple[Side, Outcome]], rates: Mapping[str, float]
) -> Entry:
  """`rates` are the machine's, in operations a second for each dtype."""
  timed = [each for each in outcomes if each[1].measurement]
  ours = [each for each in timed if not each[0].is_peer]
  peers = [each for each in timed if each[0].is_peer]
  return {
    "sides": [_describe(*each, rates) for each in outcomes],
    "ratios": [_compare(*a, *b) for a, b in itertools.product(ours, peers)],
  }


def is_sound(case: Entry) -> bool:
  return not any(side["has_failed"] for side in case["sides"]) and all(
    ratio["agrees"] is not False for ratio in case["ratios"]
  )


def as_text(title: str, case: Entry) -> str:
  width = max(len(side["name"]) for side in case["sides"])
  heads = "warm s", "cold s", "host GB", "device GB", "of rate"
  lines = [title, f"  {'':{width}}" + "".join(f"{h:>11}" for h in heads)]
  for side in case["sides"]:
    lines.append(f"  {side['name']:{width}}{_figures(side)}")
    notes = side.get("notes", {}).items()
    lines += [f"    {name}: {_text(value)}" for name, value in notes]
  return "\n".join([*lines, *map(_ratio_line, case["ratios"])])


def _ratio_line(ratio: Entry) -> str:
  parts = [
    f"{ratio[state]:.2f}x as fast {state}"
    for state in ("warm", "cold")
    if ratio[state]
  ]
  if ratio["difference"] is not None:
    verdict = {True: "agrees", False: "DISAGREES", None: "not checked"}
    parts.append(
      f"difference {ratio['difference']:.2g} ({verdict[ratio['agrees']]})"
    )
  return f"  [{ratio['ours']}] beside [{ratio['peer']}]: {', '.join(parts)}"


def _describe(
  side: Side, outcome: Outcome, rates: Mapping[str, float]
) -> Entry:
  entry = {"name": side.name, "is_peer": side.is_peer}
  entry |= dataclasses.asdict(outcome)
  if figures := entry.pop("measurement"):
    del figures["output"]
    reached = _ratio(figures["flops"], figures["seconds"])
    share = _ratio(reached, rates.get(figures["dtype"]))
    entry |= figures | {"share_of_matrix_rate": share}
  return entry


def _compare(side: Side, own: Outcome, peer: Side, other: Outcome) -> Entry:
  ours, theirs = own.measurement, other.measurement
  assert ours and theirs
  difference = agrees = None
  if ours.output is not None and theirs.output is not None:
    difference = float(side.difference(ours.output, theirs.output))
    if side.tolerance is not None and peer.tolerance is not None:
      agrees = difference <= max(side.tolerance, peer.tolerance)
  return {
    "ours": side.name,
    "peer": peer.name,
    "warm": _ratio(theirs.seconds, ours.seconds),
    "cold": _ratio(theirs.cold_seconds, ours.cold_seconds),
    "difference": difference,
    "agrees": agrees,
  }


def _figures(side: Entry) -> str:
  if side["reason"]:
    return (
      f"  {'FAILED' if side['has_failed'] else 'not timed'}: {side['reason']}"
    )
  cells = (
    _text(side["seconds"]),
    _text(side["cold_seconds"]),
    _text(side["gigabytes"].get("host"), ".2f"),
    _text(side["gigabytes"].get("device"), ".2f"),
    _text(side["share_of_matrix_rate"], ".0%"),
  )
  return "".join(f"{cell:>11}" for cell in cells)


def _ratio(top: float | None, bottom: float | None) -> float | None:
  return top / bottom if top and bottom else None


def _text(value: object, style: str = ".4g") -> str:
  if value is None:
    return "-"
  return format(value, style) if isinstance(value, float) else str(value)
