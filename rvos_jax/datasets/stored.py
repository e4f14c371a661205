"""The format of prepared data: one TFDS example per frame, and an index.

A video's frames are consecutive examples, so a sample reads only the frames
that it needs. The index, kept as the data set's metadata, says where each video
starts and holds all that is needed to choose a sample.

Data written under a version must open in every later release. Add fields
freely; a change to the meaning of one needs a new major version, and a reader
for both.
"""

import dataclasses
import io
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import tensorflow_datasets as tfds
from jaxtyping import Bool, Int
from PIL import Image

from rvos_jax.datasets.records import Annotation, Expression, VideoRecord
from rvos_jax.flow import Flow, Magnitude, resize_flow
from rvos_jax.flow.estimator import LEAST_PEAK
from rvos_jax.masks import Mask
from rvos_jax.video import Frame
from rvos_jax.video.pictures import as_shown

VERSION = "1.0.0"

Example = Mapping[str, Any]

# Flow is kept as finely as the fusion network sees it: at the size of its
# input, and in as many steps each way as a picture of flow tells apart.
_FLOW_SIDE = 320
_FLOW_STEPS = 127


@dataclasses.dataclass(frozen=True)
class PreparedVideo:
  """A video's entry in the index. See `VideoRecord` for the shared fields.

  Attributes:
    start: The position in the split of the example with its first frame.
    annotated: The positions of the frames that have an annotation.
    visible: For every object, the frames on which its mask is not empty.
  """

  name: str
  start: int
  height: int
  width: int
  frame_names: tuple[str, ...]
  expressions: tuple[Expression, ...]
  annotated: tuple[int, ...]
  visible: Mapping[int, tuple[int, ...]]
  categories: Mapping[int, str]
  attributes: tuple[str, ...]

  @classmethod
  def from_json(cls, entry: Mapping[str, Any]) -> Self:
    """Reverses `dataclasses.asdict` and a trip through JSON."""
    return cls(
      entry["name"],
      entry["start"],
      entry["height"],
      entry["width"],
      tuple(entry["frame_names"]),
      tuple(
        Expression(
          item["id"],
          item["text"],
          tuple(item["object_ids"]),
          item["annotator"],
          item["full_video"],
        )
        for item in entry["expressions"]
      ),
      tuple(entry["annotated"]),
      {int(key): tuple(frames) for key, frames in entry["visible"].items()},
      {int(key): name for key, name in entry["categories"].items()},
      tuple(entry["attributes"]),
    )


def dataset_name(benchmark: str) -> str:
  return benchmark.replace("-", "_")


def features() -> tfds.features.FeaturesDict:
  # Pictures are plain bytes: TFDS's image feature would decode every one, and
  # differently with OpenCV installed than without.
  encoded = tfds.features.Tensor(shape=(), dtype=np.str_)
  mask = {
    "box": tfds.features.Tensor(shape=(4,), dtype=np.int32),
    "png": encoded,
  }
  return tfds.features.FeaturesDict(
    {
      "video": tfds.features.Text(),
      "frame": np.int32,
      "image": encoded,
      "motion": encoded,
      "flow": {"step": np.float32, "png": encoded},
      "annotated": np.bool_,
      "objects": tfds.features.Sequence({"id": np.int32, **mask}),
      "void": mask,
    }
  )


def encode_example(
  record: VideoRecord,
  frame: int,
  image: bytes,
  magnitude: Magnitude | None,
  flow: Flow | None,
  annotation: Annotation | None,
) -> Example:
  masks = annotation.masks if annotation else {}
  return {
    "video": record.name,
    "frame": frame,
    "image": image,
    "motion": b"" if magnitude is None else encode_picture(magnitude),
    "flow": _encode_flow(flow),
    "annotated": annotation is not None,
    "objects": [{"id": key, **_encode_mask(masks[key])} for key in masks],
    "void": _encode_mask(annotation.void if annotation else Mask.empty()),
  }


def encode_picture(
  pixels: Frame | Magnitude | Bool[np.ndarray, "rows columns"],
  jpeg_quality: int | None = None,
) -> bytes:
  """Returns a PNG file, or a JPEG file if given a quality."""
  file, image = io.BytesIO(), Image.fromarray(pixels)
  if jpeg_quality is None:
    image.save(file, "PNG", compress_level=1)
  else:
    image.save(file, "JPEG", quality=jpeg_quality)
  return file.getvalue()


def decode_frame(example: Example) -> Frame:
  return as_shown(Image.open(io.BytesIO(example["image"])))


def decode_magnitude(example: Example) -> Magnitude | None:
  png = example.get("motion")
  return np.array(Image.open(io.BytesIO(png))) if png else None


def decode_flow(example: Example, height: int, width: int) -> Flow:
  flow = example["flow"]
  steps = np.asarray(Image.open(io.BytesIO(flow["png"])), np.float32)
  return resize_flow((steps - _FLOW_STEPS) * float(flow["step"]), height, width)


def decode_annotation(
  example: Example, height: int, width: int
) -> Annotation | None:
  if not example["annotated"]:
    return None
  objects, void = example["objects"], example["void"]
  masks = {
    int(key): _decode_mask(box, png)
    for key, box, png in zip(
      objects["id"], objects["box"], objects["png"], strict=True
    )
  }
  return Annotation(
    height, width, masks, _decode_mask(void["box"], void["png"])
  )


def _encode_flow(flow: Flow | None) -> Example:
  if flow is None:
    return {"step": 0.0, "png": b""}
  size = flow.shape[:2]
  zoom = min(1, _FLOW_SIDE / max(size))
  flow = resize_flow(flow, *(max(round(side * zoom), 1) for side in size))
  step = max(abs(flow).max(), LEAST_PEAK * zoom) / _FLOW_STEPS
  file = io.BytesIO()
  steps = np.rint(flow / step + _FLOW_STEPS).astype(np.uint8)
  Image.fromarray(steps).save(file, "PNG")
  return {"step": step, "png": file.getvalue()}


def _encode_mask(mask: Mask) -> Example:
  if mask.box is None:
    return {"box": (0, 0, 0, 0), "png": b""}
  return {"box": mask.box, "png": encode_picture(mask.pixels)}


def _decode_mask(box: Int[np.ndarray, "4"], png: bytes) -> Mask:
  if not png:
    return Mask.empty()
  # Pillow's own booleans hold 255 for true, which breaks views as bytes.
  pixels = np.asarray(Image.open(io.BytesIO(png)).convert("L")) != 0
  return Mask(pixels, int(box[0]), int(box[1]))
