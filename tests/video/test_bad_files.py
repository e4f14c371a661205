import os
import wave

import av
import numpy as np
import pytest
from PIL import Image

from rvos_jax.errors import InputError
from rvos_jax.video import open_video, timeline
from tests.video.clips import flat_yuv, numbered, write_clip

KINDS = {
  "index_last.mp4": {},
  "index_first.mp4": {"muxer": {"movflags": "faststart"}},
  "a.mkv": {},
  "a.avi": {"codec": "mpeg4"},
  "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


def refusal(path):
  with pytest.raises(InputError) as caught:
    open_video(path)
  message = str(caught.value)
  assert str(path) in message
  assert "\n" not in message
  return message


def packet_places(path):
  with av.open(path) as container:
    return [(p.pos, p.size) for p in container.demux(video=0) if p.size]


def test_missing_files_and_pipes(tmp_path):
  assert "No such file" in refusal(tmp_path / "a.mp4")
  os.mkfifo(tmp_path / "pipe")
  assert "pipe" in refusal(tmp_path / "pipe")
  with pytest.raises(InputError, match="empty"):
    open_video("")


def test_an_address_is_a_path(tmp_path):
  clip = write_clip(tmp_path / "a.mp4", numbered(2))
  assert "No such file" in refusal(f"file://{clip}")


@pytest.mark.parametrize("name", ["a.txt", "a.mp4", "a.gif", "a"])
@pytest.mark.parametrize("lines", [0, 500])
def test_text_is_not_a_video(tmp_path, name, lines):
  (tmp_path / name).write_text("the dog on the left\n" * lines)
  message = refusal(tmp_path / name)
  assert "not a video" in message or "damaged" in message


@pytest.mark.parametrize(
  ("name", "text"),
  [
    ("a.mp4", "ffconcat version 1.0\nfile part.ts\n"),
    (
      "a.m3u8",
      "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\npart.ts\n#EXT-X-ENDLIST\n",
    ),
  ],
)
def test_playlists_are_not_followed(tmp_path, name, text):
  write_clip(tmp_path / "part.ts", numbered(10))
  (tmp_path / name).write_text(text)
  assert "not a video" in refusal(tmp_path / name)


def test_a_heif_photo_is_not_taken_for_a_video(tmp_path):
  path = write_clip(tmp_path / "a.mp4", numbered(1), muxer={"brand": "heic"})
  assert "HEIF" in refusal(path)


def test_sound_is_not_a_video(tmp_path):
  with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
    sound.setparams((1, 2, 8000, 0, "NONE", ""))
    sound.writeframes(bytes(16000))
  assert "not a video" in refusal(tmp_path / "a.wav")

  with (
    av.open(tmp_path / "a.wav") as wav,
    av.open(tmp_path / "a.mp4", "w") as mp4,
  ):
    stream = mp4.add_stream("aac", rate=8000)
    for frame in (*wav.decode(audio=0), None):
      mp4.mux(stream.encode(frame))
  assert "holds no video" in refusal(tmp_path / "a.mp4")


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_anywhere_is_noticed_on_opening(tmp_path, monkeypatch, name):
  monkeypatch.setattr(timeline, "_SHORT_PIXELS", 0)
  path = write_clip(tmp_path / name, numbered(30), **KINDS[name])
  data = path.read_bytes()
  between_frames = [position for position, _ in packet_places(path)[-3:]]
  anywhere = np.random.default_rng(0).integers(1, between_frames[0], 12)
  for length in (*between_frames, *anywhere):
    path.write_bytes(data[:length])
    assert "cut off" in refusal(path)


def test_damage_inside_a_whole_file(tmp_path, monkeypatch):
  path = write_clip(tmp_path / "a.mp4", numbered(60))
  position, size = packet_places(path)[40]
  with path.open("r+b") as file:
    file.seek(position)
    file.write(bytes(size))
  assert "damaged" in refusal(path)

  monkeypatch.setattr(timeline, "_SHORT_PIXELS", 0)
  video = open_video(path)
  with pytest.raises(InputError, match="damaged"):
    list(video.read())


@pytest.mark.parametrize("live", ["0", "1"])
def test_a_hole_in_a_webm_file(tmp_path, live):
  path = tmp_path / "a.webm"
  write_clip(path, numbered(30), "libvpx-vp9", muxer={"live": live})
  position, _ = packet_places(path)[20]
  with path.open("r+b") as file:
    file.seek(position - 10)
    file.write(bytes(20))
  assert "damaged" in refusal(path)


def test_an_unsupported_colour_matrix(tmp_path):
  frame = flat_yuv([128] * 3)
  frame.colorspace = ycgco = 8
  path = write_clip(
    tmp_path / "a.mp4", [frame], pix_fmt="yuv444p", colorspace=ycgco
  )
  assert "colour format" in refusal(path)


def test_frames_past_the_size_limit(tmp_path):
  wide = np.zeros((1, 16, 8200, 3), np.uint8)
  assert "8200x16" in refusal(write_clip(tmp_path / "a.mp4", wide))
  Image.fromarray(wide[0]).save(tmp_path / "a.png")
  assert "8192" in refusal(tmp_path / "a.png")
  with pytest.raises(InputError, match="8192"):
    open_video(wide)
  assert open_video(wide[:, :, :8192]).width == 8192
