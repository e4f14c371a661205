"""Checks an installation: a narrow, random fusion network for a few steps.

  rvos prepare jhmdb --root JHMDB --data-dir DATA
  rvos train fusion_tiny --workdir runs/tiny --config.data_dir=DATA

Hardware: a CPU, for about a minute. It downloads nothing.
Aim: a falling loss. Its masks are of no use, and it trains on a test set.
"""

import ml_collections

from rvos_jax.models.bert import BertConfig
from rvos_jax.models.fusion import FusionConfig, TextConfig
from rvos_jax.models.resnet import ResNetConfig
from rvos_jax.training.config import to_config
from rvos_jax.training.fusion import FusionTask
from rvos_jax.training.settings import Source


def get_config() -> ml_collections.ConfigDict:
  backbone = ResNetConfig(depth=18, width=8, stages=3)
  sizes = BertConfig(vocab_size=1024, hidden_size=16)
  task = FusionTask(
    network=FusionConfig(
      size=48,
      appearance=backbone,
      motion=backbone,
      text=TextConfig(model="", encoder="lstm", bert=sizes),
      width=16,
      heads=2,
      aspp_rates=(1,),
      transformer_layers=1,
    ),
    train_data=(Source("jhmdb", "test"),),
    learning_rate=1e-3,
    num_steps=60,
    batch_size=8,
    log_every=10,
    checkpoint_every=30,
  )
  return to_config(task)
