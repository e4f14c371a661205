"""Runs a whole command, and measures it from outside."""

import dataclasses
import os
import pathlib
import subprocess
import sys
import time

RVOS = [pathlib.Path(sys.executable).with_name("rvos")]


@dataclasses.dataclass(frozen=True)
class Cost:
  seconds: float
  gigabytes: float  # peak resident memory


def measure(command, **environment):
  start = time.perf_counter()
  process = subprocess.Popen(
    command, stdout=subprocess.DEVNULL, env=os.environ | environment
  )
  _, status, usage = os.wait4(process.pid, 0)
  if status:
    sys.exit(f"failed: {command}")
  return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)
