import os
import pathlib

import pytest


@pytest.fixture(scope="session")
def real_data():
  """The folder of real videos and benchmarks; skips the test without one."""
  folder = os.environ.get("RVOS_TEST_DATA")
  if not folder:
    pytest.skip("RVOS_TEST_DATA is not set")
  return pathlib.Path(folder)


@pytest.fixture(scope="session")
def real_segmenter(real_data):
  from rvos_jax import Segmenter

  return Segmenter()


@pytest.fixture(scope="session")
def first_frame(real_data):
  """Gives a DAVIS video's first frame, and its object's mask."""
  from rvos_jax.datasets import load_benchmark

  benchmark = load_benchmark("davis2016", real_data / "davis2016")

  def read(name):
    record = benchmark.read_video(name)
    (image,) = record.open_video().read([0])
    return image, record.annotations.read_frame(0).masks[1]

  return read


@pytest.fixture(scope="session", autouse=True)
def _own_compilation_cache(tmp_path_factory):
  """Keeps the tests' programs out of the user's cache, subprocesses' too."""
  import jax

  folder = str(tmp_path_factory.mktemp("xla"))
  os.environ["JAX_COMPILATION_CACHE_DIR"] = folder
  jax.config.update("jax_compilation_cache_dir", folder)


@pytest.fixture(scope="session")
def tiny_owlvit(tmp_path_factory):
  from tests import reference

  return reference.save_tiny_owlvit(tmp_path_factory.mktemp("owlvit"))


@pytest.fixture(scope="session")
def tiny_owlv2(tmp_path_factory):
  from tests import reference

  return reference.save_tiny_owlvit(tmp_path_factory.mktemp("owlv2"), "Owlv2")


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory):
  from tests import reference

  return reference.save_tiny_siglip(tmp_path_factory.mktemp("siglip"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
  from tests import reference

  return reference.save_tiny_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def tiny_sam2(tmp_path_factory):
  from tests import reference

  return reference.save_tiny_sam2(tmp_path_factory.mktemp("sam2"))
