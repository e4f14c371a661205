"""The network, whole for training and in three steps for inference.

Example:
  sentence = model.encode_sentence(ids, is_token)  # once for a video
  frame = model.encode_frame(image, flow_picture)  # once for all sentences
  logits = model.predict(before, frame, after, sentence)
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int, UInt8

from rvos_jax.layers.conv_norm import ConvNorm
from rvos_jax.layers.dense import Dense
from rvos_jax.models.fusion.alignment import AlignmentHead, Embeddings
from rvos_jax.models.fusion.config import LEVELS, FusionConfig
from rvos_jax.models.fusion.decoder import (
  ConcatenationStage,
  GuidedStage,
  Skip,
  Streams,
)
from rvos_jax.models.fusion.grids import resize
from rvos_jax.models.fusion.language import EncodedSentence, LanguageEncoder
from rvos_jax.models.fusion.mixing import (
  Concatenation,
  Tokens,
  VideoTransformer,
)
from rvos_jax.models.fusion.vision import StreamEncoder

Canvas = UInt8[Array, "b size size 3"]
Clip = UInt8[Array, "b t size size 3"]
Logits = Float[Array, "b size size"]

# Most pixels are background, and small steps take long to teach a bias that.
_PRIOR_LOGIT = -2


class Inputs(NamedTuple):
  """A frame between two neighbours, on their canvases, and a sentence."""

  frames: Clip
  flow_pictures: Clip | None  # None will do without `use_motion`
  ids: Int[Array, "b l"]
  is_token: Bool[Array, "b l"]


class EncodedFrame(NamedTuple):
  """All the work on a frame that no sentence changes."""

  tokens: Tokens
  # One for each decoder stage. A frame's neighbours need none.
  skips: Sequence[Streams]


class Fusion(nnx.Module):
  """Two ResNets and a text encoder, a transformer, and a guided decoder."""

  def __init__(self, config: FusionConfig, *, rngs: nnx.Rngs):
    self.config = config
    width, decoded = config.width, config.decoded_streams
    self.language = LanguageEncoder(config.text, width, rngs=rngs)
    self.encoders = nnx.Dict(
      {
        name: StreamEncoder(backbone, config, rngs=rngs)
        for name, backbone in config.backbones.items()
      }
    )
    mixer = VideoTransformer if config.transformer_layers else Concatenation
    self.mixer = mixer(config, rngs=rngs)

    def skips(level: int) -> nnx.Dict:
      widths = {
        name: config.backbones[name].channels[level] for name in decoded
      }
      return nnx.Dict({k: Skip(v, width, rngs=rngs) for k, v in widths.items()})

    self.skips = nnx.List([skips(level) for level in reversed(range(LEVELS))])
    self.stages = nnx.List(
      [
        GuidedStage(decoded, width, rngs=rngs)
        if index < config.guided_stages
        else ConcatenationStage(width, rngs=rngs)
        for index in range(LEVELS)
      ]
    )
    self.head = ConvNorm(width, width, size=3, rngs=rngs)
    self.score = Dense(width, 1, rngs=rngs)
    self.score.bias = nnx.Param(jnp.full(1, _PRIOR_LOGIT, jnp.float32))
    self.alignment = (
      AlignmentHead(config, rngs=rngs) if config.use_alignment else None
    )

  def __call__(
    self, inputs: Inputs, *, rngs: nnx.Rngs | None = None
  ) -> tuple[Logits, Embeddings | None]:
    """Segments the middle frame. In training, dropout needs `rngs`."""
    clips = {"appearance": inputs.frames, "motion": inputs.flow_pictures}
    if not self.config.transformer_layers:
      clips = jax.tree.map(lambda clip: clip[:, 1:2], clips)
    sentence = self.language(inputs.ids, inputs.is_token, rngs)
    logits, guided = self._decode(self._encode(clips, rngs), sentence, rngs)
    if self.alignment is None:
      return logits, None
    return logits, self.alignment(guided, sentence.state)

  def encode_sentence(
    self, ids: Int[Array, "b l"], is_token: Bool[Array, "b l"]
  ) -> EncodedSentence:
    return self.language(ids, is_token, None)

  def encode_frame(
    self, image: Canvas, flow_picture: Canvas | None
  ) -> EncodedFrame:
    canvases = {"appearance": image, "motion": flow_picture}
    return self._encode(jax.tree.map(lambda x: x[:, None], canvases), None)

  def predict(
    self,
    before: EncodedFrame,
    frame: EncodedFrame,
    after: EncodedFrame,
    sentence: EncodedSentence,
  ) -> Logits:
    """Returns `frame`'s mask logits. All four have the same batch size."""
    tokens = jax.tree.map(
      lambda *each: jnp.concatenate(each, axis=1),
      *(each.tokens for each in (before, frame, after)),
    )
    return self._decode(frame._replace(tokens=tokens), sentence, None)[0]

  def _encode(
    self, clips: Mapping[str, Clip | None], rngs: nnx.Rngs | None
  ) -> EncodedFrame:
    tokens, levels = {}, {}
    for name, encoder in self.encoders.items():
      if (clip := clips[name]) is None:
        raise ValueError(f"this network needs pictures for its {name} stream")
      tokens[name], levels[name] = encoder(clip, rngs)
    skips = [
      {name: skip(levels[name][index]) for name, skip in by_stream.items()}
      for index, by_stream in enumerate(self.skips)
    ]
    return EncodedFrame(tokens, skips)

  def _decode(
    self, frame: EncodedFrame, sentence: EncodedSentence, rngs: nnx.Rngs | None
  ) -> tuple[Logits, list[Streams]]:
    x = self.mixer(frame.tokens, sentence, rngs)
    guided = []
    for stage, skips in zip(self.stages, frame.skips, strict=True):
      deeper = resize(x, skips["appearance"].shape[1:3])
      x, streams = stage(deeper, skips, sentence.summary)
      guided.append(streams)
    logits = self.score(jax.nn.relu(self.head(x)))
    logits = resize(logits, (self.config.size,) * 2)[..., 0]
    return logits, guided[: self.config.guided_stages]
