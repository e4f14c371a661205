import numpy as np
import pytest
from PIL import ExifTags, Image

from rvos_jax.errors import InputError
from rvos_jax.video import open_frames, open_video
from tests.video.clips import numbered


def save_flat(path, level=0, size=(8, 6)):
  Image.new("RGB", size, (level,) * 3).save(path)
  return path


def test_a_folder_is_read_in_natural_order_without_strays(tmp_path):
  names = ["f1.PNG", "F2.jpg", "f2.5.bmp", "f10.jpeg", "f100.tif"]
  for index, name in enumerate(names):
    save_flat(tmp_path / name, 40 * index)
  for stray in ("._f1.jpg", ".hidden.png", "notes.txt", "Thumbs.db"):
    (tmp_path / stray).write_text("stray")
  (tmp_path / "more.png").mkdir()
  video = open_video(tmp_path)
  assert video.names == ("f1", "F2", "f2.5", "f10", "f100")
  assert [frame[0, 0, 0] for frame in video.read()] == [0, 40, 80, 120, 160]
  assert video.source == str(tmp_path)
  np.testing.assert_allclose(video.times, np.arange(5) / 24)


def test_a_list_keeps_its_order(tmp_path):
  video = open_frames([save_flat(tmp_path / f"{n}.png", n) for n in (7, 3, 5)])
  assert video.names == ("7", "3", "5")
  assert [frame[0, 0, 0] for frame in video.read([2, 0])] == [5, 7]


def test_bad_folders(tmp_path):
  with pytest.raises(InputError, match="no pictures"):
    open_video(tmp_path)
  save_flat(tmp_path / "1.png")
  save_flat(tmp_path / "2.png", size=(6, 8))
  with pytest.raises(InputError, match=r"1\.png is 8x6, but .*2\.png is 6x8"):
    open_video(tmp_path)
  (tmp_path / "2.png").write_text("text")
  with pytest.raises(InputError, match=r"2\.png: damaged"):
    open_video(tmp_path)
  save_flat(tmp_path / "1.jpg")
  with pytest.raises(InputError, match="one name"):
    open_video(tmp_path)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_cut_off_picture_is_named(tmp_path, name):
  path = tmp_path / name
  Image.fromarray(numbered(1)[0]).save(path)
  path.write_bytes(path.read_bytes()[:-300])
  with pytest.raises(InputError, match=f"{name}: damaged"):
    list(open_video(path).read())


@pytest.mark.parametrize(
  ("name", "mode", "stored", "shown"),
  [
    ("a.png", "1", 1, (255, 255, 255)),
    ("a.png", "L", 90, (90, 90, 90)),
    ("a.png", "I;16", 90 * 257, (90, 90, 90)),
    ("a.pgm", "I;16", 90 * 257, (90, 90, 90)),
    ("a.tif", "I;16B", 90 * 257, (90, 90, 90)),
    ("a.tif", "F", 0.4, (102, 102, 102)),
    ("a.png", "P", (10, 20, 30), (10, 20, 30)),
    ("a.png", "LA", (0, 0), (255, 255, 255)),
    ("a.png", "RGBA", (255, 0, 0, 51), (255, 204, 204)),
    ("a.jpg", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
  ],
)
def test_every_mode_becomes_rgb(tmp_path, name, mode, stored, shown):
  Image.new(mode, (8, 6), stored).save(tmp_path / name)
  (frame,) = open_video(tmp_path / name).read()
  assert frame.dtype == np.uint8
  np.testing.assert_allclose(frame, np.broadcast_to(shown, (6, 8, 3)), atol=1)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize(
  ("orientation", "turn"),
  [(2, np.fliplr), (6, lambda x: np.rot90(x, -1)), (8, np.rot90)],
)
def test_exif_orientation(tmp_path, name, orientation, turn):
  stored = np.zeros((16, 32, 3), np.uint8)
  stored[:8, :8] = 255
  exif = Image.Exif()
  exif[ExifTags.Base.Orientation] = orientation
  Image.fromarray(stored).save(tmp_path / name, exif=exif)
  with Image.open(tmp_path / name) as image:
    for video in (open_video(tmp_path / name), open_video(image)):
      (frame,) = video.read()
      np.testing.assert_array_equal(frame > 127, turn(stored) > 127)
      assert frame.shape[:2] == (video.height, video.width)
