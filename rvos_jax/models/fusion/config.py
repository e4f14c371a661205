"""All that inference needs besides weights. The defaults are the paper's."""

import dataclasses
from typing import Literal

from rvos_jax.errors import InputError
from rvos_jax.models.bert import BertConfig
from rvos_jax.models.resnet import ResNetConfig

# The decoder has a stage at strides 16, 8 and 4.
LEVELS = 3

_RESNET_101 = ResNetConfig(depth=101, rates=((1, 2, 2),))
_RESNET_34 = ResNetConfig(depth=34, rates=((2, 1, 1, 1, 1, 1),))


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextConfig:
  """How a sentence is read.

  Attributes:
    model: A BERT on the hub or in a folder. It gives the vocabulary, and the
      first weights of a `bert` encoder. If empty, words are hashed to ids and
      nothing is downloaded.
    encoder: BERT, or the supplement's Bi-LSTM.
    bert: The sizes of `model`. A Bi-LSTM takes its `vocab_size`, and gives
      states of its `hidden_size`.
    length: The tokens that are read, with [CLS] and [SEP].
  """

  model: str = "google-bert/bert-base-uncased"
  encoder: Literal["bert", "lstm"] = "bert"
  bert: BertConfig = dataclasses.field(default_factory=BertConfig)
  length: int = 20

  def __post_init__(self) -> None:
    most = self.bert.max_position_embeddings
    if not 3 <= self.length <= most:
      raise InputError(f"text.length must be from 3 to {most}")
    if self.encoder == "lstm" and self.bert.hidden_size % 2:
      raise InputError("a Bi-LSTM's hidden_size must be even")


@dataclasses.dataclass(frozen=True, kw_only=True)
class FusionConfig:
  """A fusion network's sizes, and the switches behind the paper's variants.

  Attributes:
    size: The side of the square canvas, in pixels.
    width: The channels of all tokens and decoder features.
    use_motion: The paper's M: a second encoder, for pictures of flow.
    motion_skips: Whether the decoder reads that encoder too.
    transformer_layers: The paper's T. With 0, a convolution joins the frame's
      streams and the sentence, and the neighbouring frames are not read.
    guided_stages: The paper's L: how many decoder stages, deepest first, are
      guided by language. The others concatenate their inputs.
    use_alignment: The paper's A: embeddings for the alignment loss.
  """

  size: int = 320
  appearance: ResNetConfig = _RESNET_101
  motion: ResNetConfig = _RESNET_34
  text: TextConfig = TextConfig()
  width: int = 256
  heads: int = 4
  aspp_rates: tuple[int, ...] = (3, 5, 7)
  aspp_dropout: float = 0.5
  mlp_dropout: float = 0.1

  use_motion: bool = True
  motion_skips: bool = True
  transformer_layers: int = 4
  guided_stages: int = LEVELS
  use_alignment: bool = True

  def __post_init__(self) -> None:
    if self.size < 16 or self.size % 16:
      raise InputError(f"size must be a multiple of 16, not {self.size}")
    if min((self.width, self.heads, *self.aspp_rates)) < 1:
      raise InputError("width, heads and aspp_rates must be positive")
    if self.width % (2 * self.heads):
      raise InputError("width must be a multiple of twice the heads")
    if not (0 <= self.aspp_dropout < 1 and 0 <= self.mlp_dropout < 1):
      raise InputError("a dropout must be at least 0 and less than 1")
    strides = {backbone.stride for backbone in self.backbones.values()}
    if strides not in ({16}, {32}):
      raise InputError("the encoders must end at one stride, 16 or 32")
    if self.transformer_layers < 0:
      raise InputError("transformer_layers must be at least 0")
    if not 0 <= self.guided_stages <= LEVELS:
      raise InputError(f"guided_stages must be from 0 to {LEVELS}")
    if self.use_alignment and not self.guided_stages:
      raise InputError(
        "the alignment loss reads the guided stages; with none, set"
        " use_alignment to False"
      )

  @property
  def backbones(self) -> dict[str, ResNetConfig]:
    """By stream."""
    motion = {"motion": self.motion} if self.use_motion else {}
    return {"appearance": self.appearance, **motion}

  @property
  def decoded_streams(self) -> tuple[str, ...]:
    return tuple(self.backbones) if self.motion_skips else ("appearance",)
