import cv2
import numpy as np
import pytest
from PIL import Image

from rvos_jax.errors import InputError
from rvos_jax.export.palette import PALETTE, read_labels, write_labels


def test_labels_round_trip_and_show_in_the_davis_colours(tmp_path):
  labels = np.random.default_rng(0).permutation(256).astype(np.uint8)
  labels = labels.reshape(8, 32)
  write_labels(tmp_path / "a.png", labels)
  np.testing.assert_array_equal(read_labels(tmp_path / "a.png"), labels)
  shown = cv2.imread(str(tmp_path / "a.png"))[..., ::-1]
  colours = {
    1: (128, 0, 0),
    2: (0, 128, 0),
    9: (192, 0, 0),
    255: (224, 224, 192),
  }
  for index, colour in colours.items():
    assert tuple(shown[labels == index][0]) == colour

  Image.fromarray(shown).save(tmp_path / "rgb.png")
  np.testing.assert_array_equal(read_labels(tmp_path / "rgb.png"), labels)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "I;16", "RGB", "RGBA"])
def test_black_and_white_masks_give_their_levels(tmp_path, mode):
  levels = np.eye(5, dtype=np.uint8) * 255
  Image.fromarray(levels).convert(mode).save(tmp_path / "a.png")
  labels = read_labels(tmp_path / "a.png")
  assert labels.dtype == np.uint8
  np.testing.assert_array_equal(labels, levels)


def test_bad_masks(tmp_path):
  path = tmp_path / "a.png"
  with pytest.raises(InputError, match="No such file"):
    read_labels(path)
  Image.new("I;16", (40, 40), 300).save(path)
  with pytest.raises(InputError, match="above 255"):
    read_labels(path)
  Image.new("RGB", (40, 40), (10, 200, 30)).save(path)
  with pytest.raises(InputError, match="outside the DAVIS palette"):
    read_labels(path)
  path.write_bytes(path.read_bytes()[:60])
  with pytest.raises(InputError, match="not a whole picture"):
    read_labels(path)


def test_against_real_davis_masks(real_data):
  folder = real_data / "formats" / "davis"
  with Image.open(folder / "with_void_label.png") as image:
    assert image.getpalette() == PALETTE.ravel().tolist()
  assert set(read_labels(folder / "grey_with_alpha.png").flat) == {0, 255}
