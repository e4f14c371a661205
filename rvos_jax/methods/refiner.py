"""Khoreva et al.'s system: a box in every frame, refined into a mask."""

import dataclasses
import os
from collections.abc import Generator, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float

from rvos_jax.background import prefetch
from rvos_jax.errors import InputError
from rvos_jax.flow import Motion, estimator_for, stream_motion, warp_mask
from rvos_jax.grounding import every_frame
from rvos_jax.grounding.interfaces import Detector
from rvos_jax.grounding.loading import Name, load_detector
from rvos_jax.grounding.proposals import Proposals
from rvos_jax.grounding.proposals_file import ProposalFiles
from rvos_jax.grounding.search import search
from rvos_jax.masks import Mask, stack_masks
from rvos_jax.methods.base import ProgressBar
from rvos_jax.presets import RefinerOptions
from rvos_jax.prompts import Prompt
from rvos_jax.refining import BoxRefiner
from rvos_jax.results import FrameResult, Target, Track
from rvos_jax.video import Video


@dataclasses.dataclass
class _Object:
  """Draws one object's masks, frame after frame."""

  prompt: Prompt
  refiner: BoxRefiner
  # From the sentence, in pixels; zeros where a frame has no proposal.
  grounded: Float[np.ndarray, "frames 4"] | None
  track: Track
  last_mask: Mask | None = None
  last_box: Sequence[float] | None = None

  def draw(self, motion: Motion) -> Mask:
    prompt = self.prompt
    if prompt.mask is not None and motion.index == prompt.frame:
      mask = Mask.trimmed(prompt.mask)
      self.last_box = mask.box
    elif (box := self._box(motion)) is not None:
      logits = self.refiner.refine(motion.image, motion.magnitude, box)
      mask, self.last_box = Mask.from_logits(logits), box
    else:
      return Mask.empty()
    self.last_mask = mask
    return mask

  def _box(self, motion: Motion) -> Sequence[float] | None:
    if self.grounded is not None:
      box = self.grounded[motion.index]
      return box.tolist() if (box[:2] < box[2:]).all() else None
    if self.last_mask is None or motion.backward is None:
      return self.prompt.box if motion.index == self.prompt.frame else None
    (last,) = stack_masks([self.last_mask], *motion.magnitude.shape)
    # An object that has vanished is sought where it last was.
    return Mask.trimmed(warp_mask(last, motion.backward)).box or self.last_box


class RefinerMethod:
  """A prompt's sentence gives the boxes, and its mask fine-tunes the network.

  Without a sentence, each box comes from the last mask, warped by the flow.
  """

  def __init__(
    self,
    checkpoint: str | os.PathLike[str],
    options: RefinerOptions,
    *,
    detector: Name | Detector,
    dtype: jnp.dtype,
    bar: ProgressBar,
  ):
    if options.fine_tune_steps < 0:
      raise InputError("the number of fine-tuning steps cannot be negative")
    self._options = options
    self._bar = bar
    self._refiner = BoxRefiner.load(
      checkpoint, dtype=dtype, augment=options.augment
    )
    self._flow = estimator_for(self._refiner.trained_flow, options.flow)
    self._grounder = (
      ProposalFiles(options.proposals)
      if options.proposals
      else load_detector(detector, dtype=dtype)
    )

  @property
  def settings(self) -> dict[str, Any]:
    return {
      "refiner": self._refiner.settings,
      "proposals": self._grounder.settings,
      "flow": self._flow.settings,
      "temporal_consistency": self._options.temporal_consistency,
      "fine_tune_steps": self._options.fine_tune_steps,
    }

  def stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    if any(len(p.clicks) or len(p.background_clicks) for p in prompts):
      raise InputError("the refiner takes no clicks; give a box or a mask")
    self._flow.flows(video)  # missing flow files show now, not after the search
    return self._stream(video, prompts)

  def _stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    proposals = self._propose(
      video, sorted({p.sentence for p in prompts if p.sentence})
    )
    objects = [
      self._prepare(video, prompt, proposals.get(prompt.sentence or ""))
      for prompt in prompts
    ]
    targets = tuple(
      Target(each.prompt.sentence, (each.track,)) for each in objects
    )
    with self._bar(desc="Refining", total=len(video), unit="frame") as bar:
      for motion in prefetch(stream_motion(video, self._flow)):
        masks = tuple((each.draw(motion),) for each in objects)
        bar.update()
        name = video.names[motion.index]
        yield FrameResult(motion.index, name, motion.image, targets, masks)

  def _propose(
    self, video: Video, sentences: list[str]
  ) -> dict[str, Proposals]:
    if not sentences:
      return {}
    if isinstance(self._grounder, ProposalFiles):
      found = self._grounder.read(video, sentences)
    else:
      with self._bar(desc="Searching", total=len(video), unit="frame") as bar:
        found = search(self._grounder, video, sentences, on_frame=bar.update)
    return dict(zip(sentences, found, strict=True))

  def _prepare(
    self, video: Video, prompt: Prompt, proposals: Proposals | None
  ) -> _Object:
    refiner = self._refiner
    if prompt.mask is not None:
      (image,) = video.read([prompt.frame])
      steps = self._options.fine_tune_steps
      with self._bar(desc="Fine-tuning", total=steps, unit="step") as bar:
        refiner = refiner.fine_tuned(
          image, prompt.mask, steps=steps, on_step=bar.update
        )
    if proposals is None:
      return _Object(prompt, refiner, None, Track(1.0, int(prompt.frame)))
    boxes, scores = every_frame.ground(
      proposals,
      prompt,
      (video.width, video.height),
      consistent=self._options.temporal_consistency,
    )
    best = int(scores.argmax())
    return _Object(prompt, refiner, boxes, Track(float(scores[best]), best))
