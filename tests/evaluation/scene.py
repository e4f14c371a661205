"""A DAVIS 2017 of rectangles, whose scores can be worked out by hand."""

import numpy as np
from PIL import Image

from rvos_jax.export.palette import write_labels

VIDEOS = {"pair": 4, "single": 3, "still": 1}  # and their lengths
SENTENCES = {
  "annot1": [
    ("pair", 1, "the dog on the left"),
    ("pair", 2, "a lantern"),
    ("single", 1, "a man waving both of his long arms"),
    ("still", 1, "a lantern"),
  ],
  "annot2_full_video": [
    ("pair", 2, "a lantern"),
    ("single", 1, "a person"),
    ("still", 1, "a lamp"),
  ],
}


def labels(video, frame):
  """Objects of 10 x 10 pixels, which move right by a pixel each frame."""
  image = np.zeros((30, 60), np.uint8)
  image[5:15, 5 + frame : 15 + frame] = 1
  if video == "pair":
    image[15:25, 35 + frame : 45 + frame] = 2
  return image


def write_masks(folder, change=lambda image, video, frame: image):
  """Writes the true masks, or what `change` makes of them."""
  for video, length in VIDEOS.items():
    (folder / video).mkdir(parents=True, exist_ok=True)
    for frame in range(length):
      image = change(labels(video, frame), video, frame)
      write_labels(folder / video / f"{frame:05d}.png", image)
  return folder


def swapped(image, video, frame):
  return np.uint8([0, 2, 1])[image] if video == "pair" else image


def write_benchmark(root):
  write_masks(root / "Annotations/480p")
  for video, length in VIDEOS.items():
    frames = root / "JPEGImages/480p" / video
    frames.mkdir(parents=True)
    for frame in range(length):
      Image.new("RGB", (60, 30), "gray").save(frames / f"{frame:05d}.jpg")
  (root / "ImageSets/2017").mkdir(parents=True)
  (root / "ImageSets/2017/val.txt").write_text("\n".join([*VIDEOS, "absent"]))
  (root / "davis_text_annotations").mkdir()
  for name, rows in SENTENCES.items():
    (root / f"davis_text_annotations/Davis17_{name}.txt").write_text(
      "".join(f'{video} {k} "{text}"\n' for video, k, text in rows)
    )
  return root
