import numpy as np
import pytest
from PIL import Image

from rvos_jax.datasets import (
  a2d,
  jhmdb,
  load_benchmark,
  mask_files,
  meta_expressions,
)


@pytest.mark.parametrize(
  ("name", "folder", "split", "videos", "expected", "frames", "sentences"),
  [
    ("davis2016", "davis2016", "train", 30, 30, 593, 30),
    ("davis2016", "scoring/davis2016", "val", 20, 20, 1376, 0),
    ("davis2017", "davis2017", "train", 4, 60, 69, 13),
    ("davis2017", "stills", "train", 15, 60, 15, 41),
    ("davis2017", "scoring/davis2017", "val", 1, 30, 80, 0),
    ("jhmdb", "jhmdb", "test", 76, 928, 2525, 76),
    ("saliency", "ecssd", "train", 300, 1000, 300, 0),
  ],
)
def test_counts(
  real_data, name, folder, split, videos, expected, frames, sentences
):
  benchmark = load_benchmark(name, real_data / folder)
  assert benchmark.split == split
  assert (len(benchmark), benchmark.expected_num_videos) == (videos, expected)
  records = list(benchmark)
  assert sum(len(record.annotations.frames) for record in records) == frames
  assert sum(len(record.expressions) for record in records) == sentences


def test_a2d_text_files(real_data):
  folder = real_data / "formats/a2d_sentences"
  videos = a2d.read_sentences(folder / "a2d_annotation.txt")
  assert len(videos) == 3754
  assert sum(map(len, videos.values())) == 6655 - 1  # less the `1 (copy)` row
  assert len(a2d.read_excluded(folder / "a2d_missed_videos.txt")) == 3782 - 3754


def test_jhmdb_text_files(real_data):
  videos = jhmdb.read_sentences(real_data / "jhmdb/jhmdb_annotation.txt")
  frames = jhmdb.read_frame_list(
    real_data / "formats/jhmdb_sentences/jhmdb_sentences_samples_metadata.json"
  )
  assert len(videos) == sum(map(len, videos.values())) == 928
  assert frames.keys() == videos.keys()
  assert sum(map(len, frames.values())) == 2784


def test_ref_youtube_vos_text_file(real_data):
  path = real_data / "formats/ref_youtube_vos/meta_expressions.json"
  entries = meta_expressions.read_entries(path, None).values()
  assert len(entries) == 202 + 305
  assert sum(len(entry.expressions) for entry in entries) == 2096


def test_odd_davis_masks(real_data):
  path = real_data / "formats/davis/grey_with_alpha.png"
  mask = mask_files.binary_annotations([path]).read_frame(0).masks[1]
  assert mask.pixels.sum() == np.count_nonzero(
    np.array(Image.open(path))[..., 0]
  )

  path = real_data / "formats/davis/with_void_label.png"
  annotations = mask_files.palette_annotations([path])
  assert annotations.object_ids == (1, 2)
  void = annotations.read_frame(0).void
  assert void.pixels.sum() == (np.array(Image.open(path)) == 255).sum()
