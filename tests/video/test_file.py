import concurrent.futures
import fractions
import tempfile
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from rvos_jax.errors import OutputError
from rvos_jax.video import cursor, file, open_video, timeline
from tests.video.clips import number_of, numbered, write_clip

COUNT = 50
OPEN_GOP = {"x264-params": "keyint=8:open-gop=1:bframes=3:b-adapt=0:scenecut=0"}
REFRESH = {"x264-params": "keyint=8:intra-refresh=1:bframes=0:scenecut=0"}
HEVC = {"x265-params": "keyint=8:min-keyint=8:log-level=none"}
KINDS = {
  "closed.mp4": {"gop_size": 8},
  "one_key.mp4": {"options": {"x264-params": "keyint=infinite:scenecut=0"}},
  "all_keys.mov": {"gop_size": 1},
  "open.mp4": {"options": OPEN_GOP},
  "open.mkv": {"options": OPEN_GOP},
  "open.ts": {"options": OPEN_GOP},
  "refresh.mp4": {"options": REFRESH},
  "fragments.mp4": {"gop_size": 8, "muxer": {"movflags": "frag_keyframe"}},
  "interlaced.mp4": {"gop_size": 8, "options": {"flags": "+ildct"}},
  "hevc.mp4": {"codec": "libx265", "options": HEVC},
  "vp8.webm": {"codec": "libvpx", "gop_size": 8},
  "live.webm": {"codec": "libvpx-vp9", "gop_size": 8, "muxer": {"live": "1"}},
  "mpeg4.avi": {"codec": "mpeg4", "gop_size": 8, "max_b_frames": 2},
  "h264.avi": {"gop_size": 8},
  "h264.flv": {"gop_size": 8},
  "mpeg2.mpg": {"codec": "mpeg2video", "gop_size": 8, "max_b_frames": 2},
  "bare.h264": {"gop_size": 8},
  "animated.gif": {"codec": "gif", "pix_fmt": "rgb8"},
  "animated.apng": {"codec": "apng", "pix_fmt": "rgb24"},
}


@pytest.fixture(autouse=True)
def treat_clips_as_long(monkeypatch):
  monkeypatch.setattr(timeline, "_SHORT_PIXELS", 0)


@pytest.fixture
def decoded(monkeypatch):
  """A list that gains an item for every frame that a read decodes."""
  log, decode = [], cursor.decode

  def counting(*arguments):
    for frame in decode(*arguments):
      log.append(frame.pts)
      yield frame

  monkeypatch.setattr(cursor, "decode", counting)
  return log


@pytest.mark.parametrize("name", KINDS)
def test_every_order_gives_the_frames_of_a_whole_read(tmp_path, name):
  video = open_video(
    write_clip(tmp_path / name, numbered(COUNT), **KINDS[name])
  )
  whole = np.stack(list(video.read()))
  assert list(map(number_of, whole)) == list(range(COUNT))
  assert (len(video), video.height, video.width, 3) == whole.shape
  np.testing.assert_allclose(video.times, np.arange(COUNT) / 25, atol=1e-3)
  assert video.duration == pytest.approx(2, abs=1e-3)

  rng = np.random.default_rng(0)
  orders = [range(COUNT - 1, -1, -1), range(20, -1, -1), [COUNT - 1]]
  orders += [np.sort(rng.choice(COUNT, 5)) for _ in range(3)]
  orders.append(rng.choice(COUNT, 15))
  for order in orders:
    np.testing.assert_array_equal(list(video.read(order)), whole[list(order)])


@pytest.mark.parametrize("name", ["closed.mp4", "one_key.mp4", "open.mkv"])
def test_reading_backwards_is_linear_and_flat(tmp_path, decoded, name):
  frames = numbered(200)
  video = open_video(write_clip(tmp_path / name, frames, **KINDS[name]))
  tracemalloc.start()
  numbers = [number_of(frame) for frame in video.read(range(199, -1, -1))]
  _, peak = tracemalloc.get_traced_memory()
  tracemalloc.stop()
  assert numbers == list(range(199, -1, -1))
  assert len(decoded) < 2 * len(frames)
  assert peak < frames.nbytes / 5


def test_a_sparse_read_skips_to_key_frames(tmp_path, decoded):
  video = open_video(write_clip(tmp_path / "a.mp4", numbered(200), gop_size=8))
  assert list(map(number_of, video.read([90, 190]))) == [90, 190]
  assert len(decoded) < 20


def test_a_stretch_too_long_to_spill_is_reversed_in_parts(
  tmp_path, monkeypatch
):
  frames = numbered(COUNT)
  monkeypatch.setattr(file, "_SPILL_BYTES", frames[:7].nbytes)
  path = write_clip(tmp_path / "a.mp4", frames, **KINDS["one_key.mp4"])
  order = range(COUNT - 1, -1, -1)
  assert list(map(number_of, open_video(path).read(order))) == list(order)


def test_an_unusable_spill_folder_is_named(tmp_path, monkeypatch):
  path = write_clip(tmp_path / "a.mp4", numbered(3), **KINDS["one_key.mp4"])
  monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
  with pytest.raises(OutputError, match=r"gone.*TMPDIR"):
    list(open_video(path).read([2, 1, 0]))


def test_reads_run_at_once(tmp_path):
  video = open_video(write_clip(tmp_path / "a.mp4", numbered(99), gop_size=8))
  orders = [range(99), range(98, -1, -1), range(0, 99, 7)] * 2
  with concurrent.futures.ThreadPoolExecutor(len(orders)) as pool:
    reads = pool.map(lambda o: list(map(number_of, video.read(o))), orders)
  assert list(reads) == list(map(list, orders))


def test_an_edit_list_hides_the_frames_before_zero(tmp_path):
  path = tmp_path / "trimmed.mp4"
  write_clip(path, numbered(30), stamps=range(-5, 25), gop_size=12)
  video = open_video(path)
  assert list(map(number_of, video.read())) == list(range(5, 30))
  backwards = video.read(range(24, -1, -1))
  assert list(map(number_of, backwards)) == list(range(29, 4, -1))


def test_a_broadcast_joined_late_begins_at_a_key_frame(tmp_path):
  path = write_clip(tmp_path / "a.ts", numbered(COUNT), options=OPEN_GOP)
  data = path.read_bytes()
  path.write_bytes(data[len(data) // 188 // 3 * 188 :])
  numbers = list(map(number_of, open_video(path).read()))
  assert numbers[0] in (16, 24)
  assert numbers == list(range(numbers[0], COUNT))


def test_a_variable_rate_is_kept(tmp_path):
  stamps = [100, 110, 150, 155, 900]
  path = write_clip(tmp_path / "a.mkv", numbered(5), stamps=stamps, rate=100)
  np.testing.assert_allclose(open_video(path).times, [0, 0.1, 0.5, 0.55, 8])


def test_frames_of_a_new_size_are_scaled_to_the_first(tmp_path):
  small = write_clip(tmp_path / "a.ts", numbered(10))
  large = write_clip(tmp_path / "b.ts", numbered(20, 64, 128)[10:])
  (tmp_path / "both.ts").write_bytes(small.read_bytes() + large.read_bytes())
  video = open_video(tmp_path / "both.ts")
  frames = np.stack(list(video.read(range(19, -1, -1))))
  assert frames.shape == (20, 48, 64, 3)
  assert list(map(number_of, frames)) == list(range(19, -1, -1))
  assert (np.diff(video.times) > 0).all()


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_display_matrix_is_applied(tmp_path, degrees, mirrored):
  frames = numbered(2, 17, 31)
  path = write_clip(
    tmp_path / "a.mov",
    frames,
    "png",
    pix_fmt="rgb24",
    prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored),
  )
  shown = np.rot90(frames, degrees // 90, axes=(1, 2))
  shown = shown[:, :, ::-1] if mirrored else shown
  video = open_video(path)
  assert (video.height, video.width) == shown.shape[1:3]
  np.testing.assert_array_equal(list(video.read()), shown)


def test_pixels_are_made_square_before_turning(tmp_path):
  path = write_clip(
    tmp_path / "a.mp4",
    numbered(6),
    sample_aspect_ratio=fractions.Fraction(3, 2),
    prepare=lambda stream: stream.set_display_rotation(90),
  )
  (frame,) = open_video(path).read([5])
  assert frame.shape == (96, 48, 3)
  assert number_of(np.rot90(frame, -1)) == 5


@pytest.mark.parametrize("name", ["a%d.gif", "a%d.png"])
def test_animations_keep_their_delays_and_lie_on_white(tmp_path, name):
  pixels = np.zeros((3, 8, 8, 4), np.uint8)
  for index in range(3):
    pixels[index, : index + 1] = 255, 0, 0, 255
  first, *rest = map(Image.fromarray, pixels)
  first.save(tmp_path / name, append_images=rest, duration=[50, 200, 100])
  video = open_video(tmp_path / name)
  np.testing.assert_allclose(
    [*video.times, video.duration], [0, 0.05, 0.25, 0.35]
  )
  shown = np.where(pixels[..., 3:], pixels[..., :3], 255)
  np.testing.assert_array_equal(list(video.read()), shown)


@pytest.mark.parametrize("name", ["pipe:1.mp4", "clip%03d.mp4", "-é [1].mp4"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
  write_clip(tmp_path / "a.mp4", numbered(3)).rename(tmp_path / name)
  monkeypatch.chdir(tmp_path)
  video = open_video(name)
  monkeypatch.chdir(tmp_path.parent)
  assert list(map(number_of, video.read())) == [0, 1, 2]
  assert video.names == ("00000", "00001", "00002")
