import json
import shutil

import numpy as np
import pytest

from rvos_jax.datasets import BENCHMARKS, find_splits, load_benchmark
from rvos_jax.errors import InputError
from tests import benchmark_fixtures as fixtures


def load(name, root, split=None):
  return load_benchmark(name, root, split, **fixtures.reader_options(name))


def written(name, root, split=None):
  fixtures.WRITERS[name](root)
  return load(name, root, split)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_reads_what_was_written(name, tmp_path):
  for split, videos in fixtures.WRITERS[name](tmp_path).items():
    benchmark = load(name, tmp_path, split)
    assert (benchmark.name, benchmark.videos) == (name, tuple(videos))
    for record, truth in zip(benchmark, videos.values(), strict=True):
      assert list(record.frame_names) == truth.frame_names
      sentences = [(e.text, e.object_ids) for e in record.expressions]
      assert sentences == truth.sentences
      assert len({e.id for e in record.expressions}) == len(sentences)
      edges = [frame[:, :8].mean() for frame in record.open_video().read()]
      expected = 10 + 20 * np.arange(len(truth.frame_names))
      np.testing.assert_allclose(edges, expected, atol=5)
      if not truth.masks:
        assert record.annotations is None
        assert benchmark.masks_withheld
        continue
      assert record.annotations.frames == tuple(truth.masks)
      shown = {key for masks in truth.masks.values() for key in masks}
      assert record.annotations.object_ids == tuple(sorted(shown))
      for position, annotation in zip(
        truth.masks, record.annotations.read(), strict=True
      ):
        fixtures.assert_annotation(annotation, truth, position)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_files_that_archives_and_desktops_add_change_nothing(name, tmp_path):
  def outline():
    splits = [load(name, tmp_path, s) for s in find_splits(name, tmp_path)]
    return [(r.name, r.frame_names, r.expressions) for s in splits for r in s]

  fixtures.WRITERS[name](tmp_path)
  clean = outline()
  for path in list(tmp_path.rglob("*")):
    path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    path.with_name("Thumbs.db").write_bytes(b"\0")
  assert outline() == clean


@pytest.mark.parametrize(
  ("name", "split"),
  [
    ("davis2016", "val"),
    ("davis2017", "val"),
    ("a2d", "test"),
    ("ref-youtube-vos", "valid"),
    ("mevis", "valid_u"),
  ],
)
def test_the_default_split_is_the_usual_one(name, split, tmp_path):
  assert written(name, tmp_path).split == split


def test_without_the_usual_split_only_a_lone_one_is_chosen(tmp_path):
  fixtures.write_davis2017(tmp_path)
  (tmp_path / "DAVIS/ImageSets/2017/val.txt").unlink()
  with pytest.raises(InputError, match=r"choose a split .* test-dev, train"):
    load("davis2017", tmp_path)
  (tmp_path / "DAVIS/ImageSets/2017/test-dev.txt").unlink()
  assert load("davis2017", tmp_path).split == "train"


@pytest.mark.parametrize(
  ("name", "split", "frames"),
  [
    ("davis2016", "val", ["DAVIS/JPEGImages"]),
    ("davis2017", "val", ["DAVIS/JPEGImages"]),
    ("a2d", "test", ["Release/clips320H"]),
    ("jhmdb", "test", ["ReCompress_Videos", "Rename_Images"]),
    ("ref-youtube-vos", "train", ["train/JPEGImages"]),
    ("mevis", "valid_u", ["valid_u/JPEGImages"]),
  ],
)
def test_masks_are_read_without_frames(name, split, frames, tmp_path):
  videos = fixtures.WRITERS[name](tmp_path)[split]
  for folder in frames:
    shutil.rmtree(tmp_path / folder)
  for record, truth in zip(
    load(name, tmp_path, split), videos.values(), strict=True
  ):
    last = record.annotations.frames[-1]
    assert last < len(record.frame_names)
    fixtures.assert_annotation(record.annotations.read_frame(last), truth, last)
    with pytest.raises(InputError, match="masks but no frames"):
      record.open_video()


def test_davis2016_facts(tmp_path):
  fixtures.write_davis2016(tmp_path)
  otter, kite = load("davis2016", tmp_path, "trainval")
  assert (otter.attributes, otter.eval_t) == ((), False)
  assert (kite.attributes, kite.eval_t) == (("FM", "OV"), True)
  assert kite.official_num_frames == 16


def test_davis2017_sentence_sets_and_extras(tmp_path):
  fixtures.write_davis2017(tmp_path)
  (record,) = load("davis2017", tmp_path / "DAVIS")
  assert [e.sentence_set for e in record.expressions] == [
    *("annot1", "annot1", "annot1_full_video", "annot2", "annot2_full_video")
  ]
  assert record.categories == {2: "person"}
  assert record.unsupervised.object_ids == (1,)
  assert record.unsupervised.read_frame(1).masks[1].box == (3, 9, 13, 20)
  assert load("davis2017", tmp_path, "test-dev").masks_withheld


def test_a_partial_copy_says_what_it_lacks(tmp_path):
  fixtures.write_davis2017(tmp_path)
  fixtures.write(tmp_path / "DAVIS/ImageSets/2017/mine.txt", "gone\ngeese\n")
  mine = load("davis2017", tmp_path, "mine")
  assert (mine.videos, mine.missing) == (("geese",), ("gone",))
  assert mine.expected_num_videos == 2
  assert load("davis2017", tmp_path, "val").expected_num_videos == 30


def test_a2d_counts_a_frame_only_for_the_objects_it_has(tmp_path):
  (record,) = written("a2d", tmp_path)
  counted = [a.target([0]) is not None for a in record.annotations.read()]
  assert counted == [True, False, True]
  assert record.categories == {0: "adult", 1: "dog"}
  assert record.attributes == ("running",)


def test_jhmdb_frame_list_counts_from_one(tmp_path):
  fixtures.write_jhmdb(tmp_path)
  rows = [["hello_1", f"./wave/hello_1/0000{n}.png", "", 4, ""] for n in (3, 1)]
  fixtures.write(tmp_path / "list.json", rows)
  jhmdb = load_benchmark("jhmdb", tmp_path, frame_list=tmp_path / "list.json")
  assert jhmdb.missing == ("elsewhere",)
  assert jhmdb.read_video("hello_1").annotations.frames == (0, 2)
  with pytest.raises(InputError, match="must list frames of Go!"):
    list(jhmdb)


def test_the_older_youtube_list_is_cut_without_the_test_list(tmp_path):
  fixtures.write_ref_youtube_vos(tmp_path)
  shutil.rmtree(tmp_path / "meta_expressions/test")
  path = tmp_path / "meta_expressions/valid/meta_expressions.json"
  videos = json.loads(path.read_text())["videos"]
  videos |= {f"t{number}": videos["t0"] for number in range(305)}
  fixtures.write(path, {"videos": videos})
  benchmark = load("ref-youtube-vos", tmp_path)
  assert (benchmark.videos, benchmark.expected_num_videos) == (("v0",), 202)


def test_youtube_categories_are_optional(tmp_path):
  (record,) = written("ref-youtube-vos", tmp_path, "train")
  assert record.categories == {1: "person", 2: "cow"}
  (tmp_path / "train/meta.json").unlink()
  (record,) = load("ref-youtube-vos", tmp_path, "train")
  assert (record.categories, record.annotations.object_ids) == ({}, (1, 2))


def test_a_mevis_target_is_the_union_of_its_objects(tmp_path):
  masks = fixtures.write_mevis(tmp_path)["valid_u"]["shoal"].masks[0]
  (record,) = load("mevis", tmp_path)
  both = record.expressions[0].object_ids
  target = record.annotations.read_frame(0).target(both)
  assert target.pixels.sum() == (masks[300] | masks[301]).sum()


def test_the_box_format_decides_what_a_box_means(tmp_path):
  fixtures.write_lingual_imagenet(tmp_path)
  with pytest.raises(InputError, match="line 1: this is no xyxy box"):
    list(load_benchmark("lingual-imagenet", tmp_path, box_format="xyxy"))
  fixtures.write(tmp_path / "vid_7/groundtruth_rect.txt", "2,3,10,9,0\n" * 2)
  for box_format, box in [("xyxy", (2, 3, 10, 9)), ("xywh", (2, 3, 12, 12))]:
    boxes = load_benchmark("lingual-imagenet", tmp_path, box_format=box_format)
    assert boxes.boxes_only
    annotation = boxes.read_video("vid_7").annotations.read_frame(0)
    assert annotation.masks[1].box == box


def test_ecssd_layout(tmp_path):
  stills = fixtures.write_saliency(tmp_path, "ecssd")["train"]
  for record, truth in zip(
    load("saliency", tmp_path), stills.values(), strict=True
  ):
    assert record.source == (tmp_path / f"images/{record.name}.jpg",)
    fixtures.assert_annotation(record.annotations.read_frame(0), truth, 0)
