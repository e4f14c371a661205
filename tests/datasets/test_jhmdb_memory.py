import weakref

from rvos_jax.datasets import jhmdb, load_benchmark
from tests import benchmark_fixtures as fixtures


def test_records_do_not_keep_their_masks_alive(tmp_path, monkeypatch):
  read, loaded = jhmdb._read_masks, []

  def watched(path):
    masks = read(path)
    loaded.append(weakref.ref(masks))
    return masks

  monkeypatch.setattr(jhmdb, "_read_masks", watched)
  monkeypatch.setattr(jhmdb, "_CACHED_CLIPS", 1)
  fixtures.write_jhmdb(tmp_path)
  records = list(load_benchmark("jhmdb", tmp_path))
  for record in records:
    list(record.annotations.read())
  assert [masks() is not None for masks in loaded] == [False, True]
