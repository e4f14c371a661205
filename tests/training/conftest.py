import signal

import pytest

from rvos_jax.cli.main import main
from tests.training import runs


def _train(workdir, *options, **overrides):
  handler = signal.getsignal(signal.SIGTERM)
  try:
    return main(runs.arguments(workdir, *options, **overrides))
  finally:
    signal.signal(signal.SIGTERM, handler)


@pytest.fixture(scope="session")
def train():
  """Runs `rvos train` on the tiny task in this process; gives its exit code."""
  return _train


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
  """The work folder of six steps on one device. Tests only read it."""
  workdir = tmp_path_factory.mktemp("finished")
  assert _train(workdir, held_out=21, eval_every=4, checkpoint_every=2) == 0
  return workdir
