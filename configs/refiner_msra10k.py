"""Khoreva et al.'s first stage: 20k steps on the stills of MSRA10K.

  rvos prepare saliency --root MSRA10K --data-dir DATA
  rvos train refiner_msra10k --workdir runs/msra10k --config.data_dir=DATA

Hardware: sized for 8 GPUs or TPU cores. It has not been run to its end.
Aim: the paper scores only the stages that follow, `refiner_davis2016` (82.8
mIoU from language) and `refiner_davis2017` (37.3).

The paper's ablations, to be set in both stages (its table 5: 82.5 in full):
  --config.augmentation.box_jitter=0    80.6
  --config.network.use_flow=False       75.9, with the line above
"""

import ml_collections

from rvos_jax.training.config import to_config
from rvos_jax.training.refiner import RefinerTask, Source


def get_config() -> ml_collections.ConfigDict:
  # The network, augmentation and optimiser default to the paper's.
  task = RefinerTask(
    imagenet_weights="microsoft/resnet-101",
    train_data=(Source("saliency", "train"),),
    num_steps=20_000,
    batch_size=16,  # DeepLabv3's; the paper gives none
    compute_dtype="bfloat16",
    data_workers=8,
  )
  return to_config(task)
