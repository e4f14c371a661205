"""A stand-in for `Segmenter` that answers from the annotations."""

import numpy as np

from rvos_jax.masks import Mask, stack_masks
from rvos_jax.results import FrameResult, Target

GUESS = Mask(np.ones((2, 3), bool), 1, 1)  # wherever the truth is unknown


class Oracle:
  def __init__(self, benchmark):
    self.settings = {"method": "oracle", "weights": {"sha256": "abc"}}
    self.calls = []  # the video's name, and the prompts
    self.frames_made = 0
    self.interrupt_at = None  # a value of `frames_made`
    self._benchmark = benchmark

  def spread(self, function, items):
    return ((item, function(item)) for item in items)

  def stream(self, video, prompts):
    record = self._find(video)
    self.calls.append((record.name, prompts))
    meant = [self._objects(record, prompt) for prompt in prompts]
    targets = (Target(None, ()),) * len(prompts)
    annotations = record.annotations
    for index, image in enumerate(video.read()):
      if self.frames_made == self.interrupt_at:
        raise KeyboardInterrupt
      self.frames_made += 1
      masks = [None] * len(prompts)
      if annotations and index in annotations.frames:
        masks = list(map(annotations.read_frame(index).target, meant))
      tracks = tuple((mask or GUESS,) for mask in masks)
      yield FrameResult(index, video.names[index], image, targets, tracks)

  def _find(self, video):
    [record] = (
      record
      for record in self._benchmark
      if (own := record.open_video()).source == video.source
      and own.names == video.names
    )
    return record

  def _objects(self, record, prompt):
    if prompt.assume_present:
      meant = {each.text: each.object_ids for each in record.expressions[::-1]}
      return meant[prompt.sentence]
    truth = record.annotations.read_frame(prompt.frame)
    candidates = [each.object_ids for each in record.expressions]
    for ids in [*candidates, *((k,) for k in truth.masks)]:
      target = truth.target(ids) or Mask.empty()
      [pixels] = stack_masks([target], truth.height, truth.width)
      same_box = prompt.box and prompt.box == target.box
      if same_box or np.array_equal(prompt.mask, pixels):
        return ids
    raise AssertionError("the prompt is no object's true box or mask")
