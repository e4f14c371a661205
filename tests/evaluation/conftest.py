import json

import pytest

from rvos_jax.cli.main import main
from tests.evaluation import scene


@pytest.fixture
def root(tmp_path):
  return scene.write_benchmark(tmp_path / "davis")


@pytest.fixture
def score(tmp_path):
  """Runs `rvos score` and returns its results file."""

  def run(benchmark, root, predictions, *options):
    results = tmp_path / "scores.json"
    arguments = [benchmark, f"--root={root}", f"--predictions={predictions}"]
    assert main(["score", *arguments, f"--json={results}", *options]) == 0
    return json.loads(results.read_text())

  return run


@pytest.fixture
def refusal(capsys):
  """Runs a command that must fail, and returns its one line."""

  def run(*arguments):
    capsys.readouterr()
    assert main(list(map(str, arguments))) == 1
    [line] = capsys.readouterr().err.splitlines()
    return line

  return run


@pytest.fixture
def install(monkeypatch):
  """Makes `rvos evaluate` use the given segmenter."""

  def use(segmenter):
    monkeypatch.setattr(
      "rvos_jax.cli.evaluate.build_segmenter", lambda args, progress: segmenter
    )
    return segmenter

  return use
