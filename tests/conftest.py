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
