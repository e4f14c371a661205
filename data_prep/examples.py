"""Turns a video's record into TFDS examples and its entry in the index."""

import collections
import itertools
from collections.abc import Iterator

from rvos_jax.data_prep.source import Source
from rvos_jax.datasets import stored
from rvos_jax.datasets.records import Annotation, Annotations, VideoRecord
from rvos_jax.errors import InputError
from rvos_jax.flow import (
  Flow,
  FlowEstimator,
  Magnitude,
  flow_of_every_frame,
  stream_motion,
)
from rvos_jax.video import Video


def encode_video(
  record: VideoRecord, start: int, source: Source
) -> tuple[stored.PreparedVideo, list[stored.Example]]:
  """Returns the entry of a video that begins at `start`, and its examples."""
  video = record.open_video()
  truth = record.annotations
  annotated = truth.frames if truth else ()
  visible: dict[int, list[int]] = {
    object_id: [] for object_id in (truth.object_ids if truth else ())
  }
  examples = []
  images = _encoded_frames(record, video, source.jpeg_quality)
  motions = _motions(video, source.flow)
  for frame, (image, (magnitude, flow)) in enumerate(
    zip(images, motions, strict=True)
  ):
    annotation = None
    if truth and frame in annotated:
      annotation = _read_fitting(truth, frame, video, record.name)
      for object_id, mask in annotation.masks.items():
        if mask.box:
          visible[object_id].append(frame)
    examples.append(
      stored.encode_example(record, frame, image, magnitude, flow, annotation)
    )
  entry = stored.PreparedVideo(
    record.name,
    start,
    video.height,
    video.width,
    record.frame_names,
    record.expressions,
    annotated,
    {object_id: tuple(frames) for object_id, frames in visible.items()},
    dict(record.categories),
    record.attributes,
  )
  return entry, examples


def _encoded_frames(
  record: VideoRecord, video: Video, jpeg_quality: int | None
) -> Iterator[bytes]:
  # Pictures are stored as they are, but decoded all the same: a damaged one
  # should stop this run, not a training run.
  for frame, pixels in enumerate(video.read()):
    if isinstance(record.source, tuple):
      yield record.source[frame].read_bytes()
    else:
      yield stored.encode_picture(pixels, jpeg_quality)


def _motions(
  video: Video, estimator: FlowEstimator | None
) -> Iterator[tuple[Magnitude | None, Flow | None]]:
  if estimator is None:
    yield from itertools.repeat((None, None), len(video))
    return
  if len(video) == 1:
    yield None, next(flow_of_every_frame(video, []))
    return
  # Not itertools.tee, which frees its items only in blocks of dozens.
  magnitudes: collections.deque[Magnitude] = collections.deque()

  def forward_flows() -> Iterator[Flow]:
    for motion in stream_motion(video, estimator):
      magnitudes.append(motion.magnitude)
      if motion.forward is not None:
        yield motion.forward

  for flow in flow_of_every_frame(video, forward_flows()):
    yield magnitudes.popleft(), flow


def _read_fitting(
  truth: Annotations, frame: int, video: Video, name: str
) -> Annotation:
  annotation = truth.read_frame(frame)
  if (annotation.height, annotation.width) != (video.height, video.width):
    raise InputError(
      f"{name}, frame {video.names[frame]}: the mask is"
      f" {annotation.width}x{annotation.height}, but the frame is"
      f" {video.width}x{video.height}"
    )
  return annotation
