import pytest
from tensorflow_datasets.core.utils import gcs_utils


@pytest.fixture(autouse=True)
def _no_cloud_lookups(monkeypatch):
  monkeypatch.setattr(gcs_utils, "_is_gcs_disabled", True)
