import io
import pathlib

import grain
import numpy as np
import pytest
import tensorflow_datasets as tfds
from PIL import Image

from rvos_jax.data_prep import builders
from rvos_jax.data_prep.source import Source
from rvos_jax.data_prep.staging import prepare
from rvos_jax.datasets import BENCHMARKS, load_benchmark, stored
from rvos_jax.datasets.prepared import PreparedSplit
from rvos_jax.errors import InputError
from rvos_jax.flow import Dis, stream_motion
from tests import benchmark_fixtures as fixtures


def read_all(split, video):
  return split.read(video, range(len(video.frame_names)))


def assert_holds(split, videos):
  assert [video.name for video in split.videos] == list(videos)
  for video, truth in zip(split.videos, videos.values(), strict=True):
    assert list(video.frame_names) == truth.frame_names
    assert [
      (e.text, e.object_ids) for e in video.expressions
    ] == truth.sentences
    assert video.annotated == tuple(truth.masks)
    assert {(i, t) for i, frames in video.visible.items() for t in frames} == {
      (i, t) for t in truth.masks for i, m in truth.masks[t].items() if m.any()
    }
    for position, annotation in enumerate(read_all(split, video).annotations):
      if position in truth.masks:
        fixtures.assert_annotation(annotation, truth, position)
      else:
        assert annotation is None


@pytest.mark.parametrize("name", BENCHMARKS)
def test_every_builder_reads_back_its_source(name, tmp_path, monkeypatch):
  monkeypatch.setattr(builders.BUILDERS[name], "VIDEOS_PER_SHARD", 1)
  root, options = tmp_path / "root", fixtures.reader_options(name)
  splits = fixtures.WRITERS[name](root)
  source = Source(name, root, options=options)
  assert {split.split for split in source.splits} == set(splits)
  prepare(source, tmp_path)
  for split_name, videos in splits.items():
    split = PreparedSplit(name, tmp_path, split_name)
    assert_holds(split, videos)
    records = load_benchmark(name, root, split_name, **options)
    for video, record in zip(split.videos, records, strict=True):
      assert video.expressions == record.expressions
      assert video.categories == record.categories
      assert video.attributes == record.attributes
      frames = list(record.open_video().read())
      np.testing.assert_array_equal(read_all(split, video).frames, frames)


def test_data_of_version_1_still_opens(tmp_path):
  """`version1` is never made again: it stands for data that users have."""
  folder = pathlib.Path(__file__).with_name("version1")
  split = PreparedSplit("davis2017", folder, "val")
  assert_holds(split, fixtures.write_davis2017(tmp_path)["val"])
  frames = split.read(split.videos[0], [3]).frames
  assert np.abs(frames[0] - fixtures.frame(3).astype(int)).mean() < 4
  assert not split.has_flow
  assert split.read_magnitude(split.videos[0], 3) is None
  with pytest.raises(InputError, match=r"no flow vectors.*--overwrite"):
    split.read_flow(split.videos[0], 3)


def test_real_files_read_back(real_data, tmp_path):
  prepare(Source("davis2017", real_data / "stills"), tmp_path)
  split = PreparedSplit("davis2017", tmp_path, "train")
  assert len(split.videos) == 15
  for video in split.videos:
    frames, (annotation,) = read_all(split, video)
    stem = f"480p/{video.name}/00000"
    picture = Image.open(real_data / f"stills/JPEGImages/{stem}.jpg")
    np.testing.assert_array_equal(frames[0], picture)
    labels = np.zeros((video.height, video.width), np.uint8)
    for object_id, mask in annotation.masks.items():
      labels[mask.region][mask.pixels] = object_id
    expected = Image.open(real_data / f"stills/Annotations/{stem}.png")
    np.testing.assert_array_equal(labels, expected)


@pytest.fixture
def davis(tmp_path):
  """The truth of a DAVIS fixture that is prepared in `tmp_path`."""
  splits = fixtures.write_davis2017(tmp_path / "root")
  prepare(Source("davis2017", tmp_path / "root"), tmp_path)
  return splits["val"]["classic-car"]


def test_a_sample_fetches_only_its_frames(davis, tmp_path, monkeypatch):
  split = PreparedSplit("davis2017", tmp_path, "val")
  (video,) = split.videos
  source_type, fetched = type(split._examples.data_source), []
  fetch = source_type.__getitem__
  monkeypatch.setattr(
    source_type,
    "__getitem__",
    lambda self, key: fetched.append(key) or fetch(self, key),
  )
  clip = split.read(video, [3, 1])
  assert fetched == [3, 1]
  fixtures.assert_annotation(clip.annotations[0], davis, 3)
  with pytest.raises(IndexError):
    split.read(video, [-1])


def test_grain_workers_read_samples(davis, tmp_path):
  split = PreparedSplit("davis2017", tmp_path, "val")
  samples = grain.MapDataset.range(4).map(
    lambda frame: split.read(split.videos[0], [frame]).annotations[0]
  )
  workers = grain.MultiprocessingOptions(num_workers=1)
  annotations = list(samples.to_iter_dataset().mp_prefetch(workers))
  for position in range(4):
    fixtures.assert_annotation(annotations[position], davis, position)


def test_tfds_data_source_gives_the_original_bytes(davis, tmp_path):
  examples = tfds.data_source("davis2017", split="val", data_dir=tmp_path)
  assert len(examples) == 4
  example = examples[2]
  picture = tmp_path / "root/DAVIS/JPEGImages/480p/classic-car/00002.jpg"
  assert example["image"] == picture.read_bytes()
  assert (example["video"], example["frame"]) == (b"classic-car", 2)
  assert list(example["objects"]["id"]) == [2, 3, 11]
  x0, y0, x1, y1 = example["objects"]["box"][2]
  crop = Image.open(io.BytesIO(example["objects"]["png"][2]))
  np.testing.assert_array_equal(crop, davis.masks[2][11][y0:y1, x0:x1])
  (entry,) = examples.dataset_info.metadata["videos"]["val"]
  assert entry["expressions"][0]["text"] == "a driver"


def test_tfds_data_source_prepares_from_a_source(tmp_path):
  with pytest.raises(InputError, match="give its builder a `source`"):
    tfds.data_source("saliency", data_dir=tmp_path)
  fixtures.write_saliency(tmp_path / "root", "ecssd")
  picture = tmp_path / "root/images/101.jpg"
  # NumPy's byte strings would lose these.
  picture.write_bytes(picture.read_bytes() + b"\0\0")
  examples = tfds.data_source(
    "saliency",
    split="train",
    data_dir=tmp_path,
    builder_kwargs={"source": Source("saliency", tmp_path / "root")},
  )
  assert examples[0]["image"] == picture.read_bytes()


def test_jpeg_quality_applies_to_video_files_only(tmp_path):
  fixtures.write_jhmdb(tmp_path / "root")
  prepare(Source("jhmdb", tmp_path / "root", jpeg_quality=90), tmp_path)
  examples = tfds.data_source("jhmdb", split="test", data_dir=tmp_path)
  formats = [Image.open(io.BytesIO(e["image"])).format for e in examples]
  assert formats == ["JPEG"] * 3 + ["PNG"] * 4


def test_what_is_not_there_is_named(davis, tmp_path):
  with pytest.raises(InputError, match="run `rvos prepare jhmdb"):
    PreparedSplit("jhmdb", tmp_path, "test")
  with pytest.raises(InputError, match="no split 'test', only test-dev, train"):
    PreparedSplit("davis2017", tmp_path, "test")
  (shard,) = tmp_path.glob("davis2017/*/*-val.*")
  shard.write_bytes(shard.read_bytes()[:100])
  with pytest.raises(InputError, match=r"cannot read .*davis2017"):
    split = PreparedSplit("davis2017", tmp_path, "val")
    read_all(split, split.videos[0])


@pytest.mark.parametrize("name", ["davis2017", "jhmdb", "saliency"])
def test_flow_is_stored_beside_the_frames_of_videos(name, tmp_path):
  fixtures.WRITERS[name](tmp_path / "root")
  source = Source(name, tmp_path / "root", flow=Dis())
  prepare(source, tmp_path)
  benchmark = source.splits[-1]
  split = PreparedSplit(name, tmp_path, benchmark.split)
  assert split.has_flow
  assert split.flow_settings == Dis().settings
  for video, record in zip(split.videos, benchmark, strict=True):
    for motion in stream_motion(record.open_video(), Dis()):
      expected = None if name == "saliency" else motion.magnitude
      found = split.read_magnitude(video, motion.index)
      np.testing.assert_array_equal(found, expected)
    forward = [pair.forward for pair in Dis().flows(record.open_video())]
    last = forward[-1] if forward else np.zeros((video.height, video.width, 2))
    for frame, flow in enumerate([*forward, last]):
      half_step = max(abs(flow).max(), 1) / 253
      found = split.read_flow(video, frame)
      np.testing.assert_allclose(found, flow, atol=half_step, rtol=0)


def test_large_flow_is_stored_small_and_read_in_the_frames_pixels():
  rows, columns = np.indices((720, 1280), np.float32)
  flow = np.dstack([columns / 32 - 10, -rows / 100])
  example = {"flow": stored._encode_flow(flow)}
  assert len(example["flow"]["png"]) < 5000
  found = stored.decode_flow(example, 720, 1280)
  assert found.dtype == np.float32
  np.testing.assert_allclose(found, flow, atol=0.2)
