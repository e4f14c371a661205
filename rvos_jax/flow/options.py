"""The estimator that `--flow` names, or that a network was trained with."""

import os
import pathlib
from collections.abc import Mapping
from typing import Any

from rvos_jax.errors import InputError
from rvos_jax.flow.dis import Dis
from rvos_jax.flow.estimator import FlowEstimator
from rvos_jax.flow.flo import FloFiles

# "dis", a file of RAFT's weights, or a folder of .flo files.
FlowSource = str | os.PathLike[str]
# An estimator's `settings`.
FlowSettings = Mapping[str, Any]


def choose_estimator(source: FlowSource) -> FlowEstimator:
  if source == "dis":
    return Dis()
  path = pathlib.Path(source).expanduser()
  if path.is_file():
    # It brings in JAX, which the workers that read prepared flow do without.
    from rvos_jax.flow.raft import RaftFlow

    return RaftFlow(path)
  if not path.is_dir():
    raise InputError(
      f"{source} is not a folder of .flo files, a .pth file of RAFT, or 'dis'"
    )
  return FloFiles(path)


def estimator_for(
  trained: FlowSettings | None, source: FlowSource | None
) -> FlowEstimator:
  """The estimator to run a network with.

  Args:
    trained: What its checkpoint records of the flow in training, if anything.
    source: The user's choice; by default, the recorded one or else DIS.

  Raises:
    InputError: The recorded source is gone, or the chosen one is another.
  """
  if not trained:
    return choose_estimator("dis" if source is None else source)
  if source is None:
    source = trained.get("file") or trained.get("folder") or "dis"
    if source != "dis" and not pathlib.Path(source).exists():
      raise InputError(
        f"the checkpoint was trained with {describe(trained)}, which is not"
        " there; say where it is with --flow"
      )
  estimator = choose_estimator(source)
  if differ(trained, estimator.settings):
    raise InputError(
      f"the checkpoint was trained with {describe(trained)}, not"
      f" {describe(estimator.settings)}; give it the same flow"
    )
  return estimator


def differ(first: FlowSettings, second: FlowSettings) -> bool:
  """Whether two sources surely differ. Files may be any estimator's."""
  if "files" in (first["estimator"], second["estimator"]):
    return False
  return any(first.get(k) != second.get(k) for k in ("estimator", "sha256"))


def describe(settings: FlowSettings) -> str:
  """Names a source of flow in a message."""
  match settings:
    case {"estimator": "raft", "file": file, "sha256": digest}:
      return f"RAFT from {file} (SHA-256 {digest[:8]})"
    case {"estimator": "files", "folder": folder}:
      return f"the flow in {folder}"
  return f"{settings['estimator'].upper()} flow"
