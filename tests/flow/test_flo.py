import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from rvos_jax.errors import InputError
from rvos_jax.flow import Dis, FloFiles, choose_estimator
from rvos_jax.video import open_video


def write_flows(folder, names, seed=0):
  """Writes the files with OpenCV; returns [pair, direction, h, w, 2]."""
  shape = (len(names) - 1, 2, 4, 6, 2)
  flows = np.random.default_rng(seed).normal(size=shape).astype("f4")
  for side, direction in enumerate(["forward", "backward"]):
    (folder / direction).mkdir(parents=True)
    for step, pair in enumerate(flows):
      path = folder / direction / f"{names[step + side]}.flo"
      cv2.writeOpticalFlow(str(path), pair[side])
  return flows


@pytest.fixture
def video(tmp_path):
  folder = tmp_path / "frames/clips/dog.v2"
  folder.mkdir(parents=True)
  for name in "abc":
    Image.new("RGB", (6, 4)).save(folder / f"{name}.png")
  return open_video(folder)


def test_each_video_reads_its_own_folder(video, tmp_path):
  root = tmp_path / "flow"
  named = write_flows(root / "dog.v2", "abc")
  np.testing.assert_array_equal(list(FloFiles(root).flows(video)), named)
  nested = write_flows(root / "clips/dog.v2", "abc", seed=1)
  np.testing.assert_array_equal(list(FloFiles(root).flows(video)), nested)
  unnamed = write_flows(root, ["00000", "00001"], seed=2)
  array = open_video(np.zeros((2, 4, 6, 3), np.uint8))
  np.testing.assert_array_equal(list(FloFiles(root).flows(array)), unnamed)


def test_unknown_flow_counts_as_none(video, tmp_path):
  write_flows(tmp_path / "dog.v2", "abc")
  flow = np.full((4, 6, 2), [1e10, np.nan], np.float32)
  cv2.writeOpticalFlow(str(tmp_path / "dog.v2/forward/a.flo"), flow)
  assert not next(FloFiles(tmp_path).flows(video)).forward.any()


@pytest.mark.parametrize(
  ("damage", "message"),
  [
    (lambda data: b"", "is not a .flo file"),
    (lambda data: b"\x89PNG" + data[4:], "is not a .flo file"),
    (lambda data: data[:-4], "is damaged"),
    (lambda data: data[:4] + data[8:12] + data[4:8] + data[12:], "is 4x6, but"),
  ],
)
def test_a_bad_file_is_named(video, tmp_path, damage, message):
  write_flows(tmp_path / "dog.v2", "abc")
  path = tmp_path / "dog.v2/backward/c.flo"
  path.write_bytes(damage(path.read_bytes()))
  with pytest.raises(InputError, match=f"c.flo {message}"):
    list(FloFiles(tmp_path).flows(video))


def test_a_gap_is_reported_before_any_work(video, tmp_path):
  write_flows(tmp_path / "dog.v2", "ab")
  with pytest.raises(InputError, match=r"forward/b\.flo is missing"):
    FloFiles(tmp_path).flows(video)


def test_the_option_names_dis_or_a_folder(tmp_path):
  assert isinstance(choose_estimator("dis"), Dis)
  assert choose_estimator(tmp_path).settings["folder"] == str(tmp_path)
  with pytest.raises(InputError, match="raft is not a folder"):
    choose_estimator("raft")


def test_forward_flow_needs_no_backward_files(video, tmp_path):
  flows = write_flows(tmp_path / "dog.v2", "abc")
  shutil.rmtree(tmp_path / "dog.v2/backward")
  found = list(FloFiles(tmp_path).forward_flows(video))
  np.testing.assert_array_equal(found, flows[:, 0])
