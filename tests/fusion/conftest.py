import jax
import pytest
from tensorflow_datasets.core.utils import gcs_utils

from rvos_jax.data_prep.source import Source
from rvos_jax.data_prep.staging import prepare
from tests import benchmark_fixtures as fixtures


@pytest.fixture(scope="package", autouse=True)
def _quick_compilation():
  """These programs run for far less time than it takes to optimise them."""
  jax.config.update("jax_disable_most_optimizations", True)
  yield
  jax.config.update("jax_disable_most_optimizations", False)
  jax.clear_caches()


@pytest.fixture(autouse=True)
def _no_cloud_lookups(monkeypatch):
  monkeypatch.setattr(gcs_utils, "_is_gcs_disabled", True)


@pytest.fixture
def prepared(tmp_path):
  """Prepares a tiny benchmark in `tmp_path`, and returns what it holds."""

  def write(benchmark, into="", **options):
    root = tmp_path / into / "downloads" / benchmark
    truth = fixtures.WRITERS[benchmark](root)
    prepare(Source(benchmark, root, **options), tmp_path / into)
    return truth

  return write
