"""Checks an installation: a narrow, random ResNet-18 for a few steps.

  rvos prepare saliency --root ECSSD --data-dir DATA
  rvos train refiner_tiny --workdir runs/tiny --config.data_dir=DATA

Hardware: a CPU, for under a minute. It downloads nothing.
Aim: a falling loss. Its masks are of no use.
"""

import ml_collections

from rvos_jax.models.refiner import HYBRID_RATES, Framing, RefinerConfig
from rvos_jax.models.resnet import ResNetConfig
from rvos_jax.training.config import to_config
from rvos_jax.training.refiner import (
  Augmentation,
  FineTuning,
  RefinerTask,
  Source,
)


def get_config() -> ml_collections.ConfigDict:
  task = RefinerTask(
    network=RefinerConfig(
      backbone=ResNetConfig(depth=18, width=8, rates=HYBRID_RATES),
      aspp_width=16,
      aspp_rates=(2,),
      framing=Framing(canvas=(49, 49), context=0.25, test_zooms=(1.0, 1.25)),
    ),
    train_data=(Source("saliency", "train"),),
    augmentation=Augmentation(crop=49, zooms=(0.8, 1.25), motionless=0.5),
    learning_rate=0.05,
    fine_tuning=FineTuning(learning_rate=0.01),
    num_steps=100,
    batch_size=8,
    log_every=10,
    checkpoint_every=50,
  )
  return to_config(task)
