"""A fusion network from a checkpoint, with what its inputs must be."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any, Self

from jax.typing import DTypeLike

from rvos_jax.checkpoints import Checkpoint
from rvos_jax.models.fusion import Fusion, FusionConfig
from rvos_jax.training.fusion.task import FusionTask
from rvos_jax.training.fusion.tokens import Tokenizer, open_tokenizer


@dataclasses.dataclass(frozen=True)
class TrainedFusion:
  """Needs no training data.

  Attributes:
    model: In evaluation mode. `model.config.size` is the side of its canvas.
    tokenize: Gives the arguments of `model.encode_sentence`, less a batch axis.
    flow: The `settings` of the estimator that it was trained with; None if it
      reads no motion.
  """

  model: Fusion
  tokenize: Tokenizer
  flow: Mapping[str, Any] | None

  @classmethod
  def load(
    cls, checkpoint: str | os.PathLike[str], *, dtype: DTypeLike
  ) -> Self:
    """Reads a work folder of `rvos train`, or one of its checkpoints.

    Raises:
      WeightsError: It holds no whole checkpoint of a fusion network, or the
        vocabulary that it names cannot be found.
    """
    saved = Checkpoint.open(checkpoint, method=FusionTask.method)
    config = saved.network(FusionConfig)
    tokenize = open_tokenizer(config.text)
    model = saved.load(lambda rngs: Fusion(config, rngs=rngs), dtype=dtype)
    return cls(model, tokenize, saved.settings["flow"])
