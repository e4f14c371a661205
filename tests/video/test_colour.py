import numpy as np
import pytest

from rvos_jax.video import open_video
from tests.video.clips import flat_yuv, write_clip

# FFmpeg's code for a matrix, and the luma weights of red and blue.
BT601, BT709 = (6, 0.299, 0.114), (1, 0.2126, 0.0722)
BT2020 = (9, 0.2627, 0.0593)
UNTAGGED, PQ, HLG = 2, 16, 18


def to_yuv(rgb, matrix, *, full=False):
  _, red, blue = matrix
  luma = np.dot(rgb, [red, 1 - red - blue, blue])
  chroma = (np.array([rgb[2], rgb[0]]) - luma) / [2 - 2 * blue, 2 - 2 * red]
  if full:
    return np.array([255 * luma, *(128 + 255 * chroma)])
  return np.array([16 + 219 * luma, *(128 + 224 * chroma)])


def shown(tmp_path, frame, **tags):
  for name, value in tags.items():
    setattr(frame, name, value)
  path = write_clip(
    tmp_path / "a.mkv", [frame], "ffv1", pix_fmt=frame.format.name, **tags
  )
  return next(open_video(path).read())[8, 8].astype(int)


def shown_hdr(tmp_path, signal, transfer):
  frame = flat_yuv(4 * to_yuv(signal, BT2020), depth=10)
  return shown(
    tmp_path, frame, colorspace=9, color_primaries=9, color_trc=transfer
  )


@pytest.mark.parametrize("matrix", [BT601, BT709, BT2020])
@pytest.mark.parametrize("full", [False, True])
def test_matrix_and_range_follow_the_tags(tmp_path, matrix, full):
  rgb = np.array([0.1, 0.8, 0.3])
  frame = flat_yuv(to_yuv(rgb, matrix, full=full))
  colour = shown(tmp_path, frame, colorspace=matrix[0], color_range=1 + full)
  np.testing.assert_allclose(colour, 255 * rgb, atol=2)


@pytest.mark.parametrize(
  ("size", "matrix"), [((480, 640), BT601), ((720, 1280), BT709)]
)
def test_an_untagged_matrix_follows_the_size(tmp_path, size, matrix):
  rgb = np.array([0.1, 0.8, 0.3])
  frame = flat_yuv(to_yuv(rgb, matrix), *size)
  colour = shown(tmp_path, frame, colorspace=UNTAGGED)
  np.testing.assert_allclose(colour, 255 * rgb, atol=2)


@pytest.mark.parametrize(("transfer", "white"), [(PQ, 0.58), (HLG, 0.75)])
def test_hdr_reference_levels(tmp_path, transfer, white):
  """ITU-R BT.2408 puts a grey card of 26 nits at 38% and white at 203 nits."""
  black, grey, paper, peak = (
    shown_hdr(tmp_path, [level] * 3, transfer) for level in (0, 0.38, white, 1)
  )
  np.testing.assert_allclose(black, 0, atol=1)
  np.testing.assert_allclose(grey, 255 * (26 / 203) ** (1 / 2.4), atol=3)
  assert (paper > 215).all()
  assert (peak > paper + 15).all()


def test_hdr_colours_regain_their_saturation(tmp_path):
  # ITU-R BT.2111's bar of BT.709 red, in 10-bit HLG.
  signal = (np.array([639, 227, 147]) - 64) / 876
  red, green, blue = shown_hdr(tmp_path, signal, HLG)
  assert red > 180
  assert max(green, blue) < 25
