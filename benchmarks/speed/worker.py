"""The process of one side: calls its function, and stores what came of it."""

import dataclasses
import importlib
import json
import pathlib
import re
import resource
import sys
import traceback
from typing import Any

import numpy as np

from benchmarks.speed.measuring import CannotRunError, Measurement


def peak_memory() -> dict[str, float]:
  """In gigabytes, of this process alone."""
  peaks = {"host": _peak_resident_bytes()}
  if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
    peaks["device"] = torch.cuda.max_memory_allocated()
  elif (jax := sys.modules.get("jax")) and (
    statistics := jax.local_devices()[0].memory_stats()
  ):
    peaks["device"] = statistics["peak_bytes_in_use"]
  return {place: peak / 1e9 for place, peak in peaks.items()}


def _peak_resident_bytes() -> int:
  # Linux's `ru_maxrss` starts from the size of the parent.
  status = pathlib.Path("/proc/self/status")
  if status.exists() and (
    found := re.search(r"VmHWM:\s*(\d+)", status.read_text())
  ):
    return int(found[1]) * 1024
  peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
  return peak * (1 if sys.platform == "darwin" else 1024)


def main(function: str, arguments: str, folder: str) -> None:
  module, name = function.split(":")
  result: dict[str, Any]
  try:
    call = getattr(importlib.import_module(f"benchmarks.speed.{module}"), name)
    fields = dataclasses.asdict(call(**json.loads(arguments)) or Measurement())
    if (output := fields.pop("output")) is not None:
      np.save(pathlib.Path(folder, "output.npy"), output)
    result = {"measurement": fields, "gigabytes": peak_memory()}
  except (CannotRunError, ModuleNotFoundError) as error:
    result = {"reason": str(error)}
  except Exception as error:
    traceback.print_exc()
    summary = f"{type(error).__name__}: {error}".strip().splitlines()[0]
    result = {"reason": summary, "has_failed": True}
  text = json.dumps(result, default=lambda number: number.tolist())
  pathlib.Path(folder, "result.json").write_text(text)


if __name__ == "__main__":
  main(*sys.argv[1:])
