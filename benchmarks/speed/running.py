"""Starts each side in a process of its own."""

import dataclasses
import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np

from benchmarks.speed.measuring import (
  START_VARIABLE,
  CannotRunError,
  Measurement,
)
from benchmarks.speed.side import Options, Side

_ROOT = pathlib.Path(__file__).parents[2]
_LOG_LINES = 15


@dataclasses.dataclass(frozen=True, kw_only=True)
class Outcome:
  measurement: Measurement | None = None
  gigabytes: dict[str, float] = dataclasses.field(default_factory=dict)
  reason: str = ""  # why there is no measurement
  has_failed: bool = False  # by a fault, and not for want of something
  process_seconds: float = 0


def run_side(
  side: Side,
  *,
  scratch: pathlib.Path,
  peer_python: str,
  limit: float | None = None,
) -> Outcome:
  folder = pathlib.Path(tempfile.mkdtemp(dir=scratch))
  cache = scratch / "caches" / (side.cache or folder.name)
  if side.empties_cache:
    shutil.rmtree(cache, ignore_errors=True)
  command = [
    peer_python if side.is_peer else sys.executable,
    *("-m", "benchmarks.speed.worker", side.function),
    json.dumps(side.arguments, default=os.fspath),
    str(folder),
  ]
  log, start = folder / "log", time.perf_counter()
  try:
    status = _call(
      command, {**_environment(cache), **side.environment}, log, limit
    )
  except subprocess.TimeoutExpired:
    return Outcome(reason=f"stopped at its limit of {limit:.0f} s")
  except OSError as error:
    return Outcome(reason=str(error))
  seconds = time.perf_counter() - start

  result = {"reason": f"exit status {status}", "has_failed": True}
  if (path := folder / "result.json").exists():
    result = json.loads(path.read_text())
  outcome = Outcome(**_with_output(result, folder), process_seconds=seconds)
  if outcome.has_failed:
    lines = log.read_text(errors="replace").splitlines()
    print(*lines[-_LOG_LINES:], sep="\n", file=sys.stderr)
  return outcome


def prepare(
  options: Options, function: str, *, is_peer: bool = False, **arguments: Any
) -> None:
  """Calls "module:function" untimed, to write the files that sides share."""
  side = Side(
    case="", name="", function=function, arguments=arguments, is_peer=is_peer
  )
  outcome = run_side(
    side, scratch=options.scratch, peer_python=options.peer_python
  )
  if outcome.measurement is None:
    raise (RuntimeError if outcome.has_failed else CannotRunError)(
      outcome.reason
    )


def _call(
  command: list[str],
  environment: dict[str, str],
  log: pathlib.Path,
  limit: float | None,
) -> int:
  with log.open("w") as file:
    process = subprocess.Popen(
      command, env=environment, stdout=file, stderr=file, process_group=0
    )
  try:
    return process.wait(limit)
  except BaseException:
    # Compilers and commands that it started would disturb the next side.
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    raise


def _with_output(
  result: dict[str, Any], folder: pathlib.Path
) -> dict[str, Any]:
  if "measurement" not in result:
    return result
  path = folder / "output.npy"
  output = np.load(path) if path.exists() else None
  return result | {
    "measurement": Measurement(**result["measurement"], output=output)
  }


def _environment(cache: pathlib.Path) -> dict[str, str]:
  """Moves the compilers' caches to `cache`, and leaves the models' alone."""
  usual = os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")
  paths = [str(_ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
  environment = {
    "HF_HOME": str(pathlib.Path(usual, "huggingface")),
    **os.environ,
    "PYTHONPATH": os.pathsep.join(paths),
    START_VARIABLE: str(time.time()),
    "XDG_CACHE_HOME": str(cache),
    "TORCHINDUCTOR_CACHE_DIR": str(cache / "inductor"),
    "TRITON_CACHE_DIR": str(cache / "triton"),
  }
  environment.pop("JAX_COMPILATION_CACHE_DIR", None)
  return environment
