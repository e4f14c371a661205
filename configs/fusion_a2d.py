"""Zhao et al.'s recipe: 30k steps on A2D Sentences, and a test on J-HMDB too.

  rvos prepare a2d --root A2D --data-dir DATA
  rvos train fusion_a2d --workdir runs/a2d --config.data_dir=DATA
  rvos evaluate a2d --root A2D --out scores/a2d \\
    --method fusion --checkpoint runs/a2d --half-of-maximum
  rvos evaluate jhmdb --root JHMDB --out scores/jhmdb \\
    --method fusion --checkpoint runs/a2d --half-of-maximum

Hardware: the authors used two GPUs; up to 8 devices share this batch. It has
not been run to its end.
Aim: on A2D's test set, mAP 41.9, overall IoU 67.3 and mean IoU 55.8 (the
supplement, with RAFT's flow).

docs/fusion-training.md lists the keys that give the paper's variants.
"""

import ml_collections

from rvos_jax.training.config import to_config
from rvos_jax.training.fusion import FusionTask
from rvos_jax.training.settings import Source


def get_config() -> ml_collections.ConfigDict:
  # The network, augmentation and optimiser default to the paper's.
  task = FusionTask(
    appearance_weights="microsoft/resnet-101",
    motion_weights="microsoft/resnet-34",
    train_data=(Source("a2d", "train"),),
    eval_data=(Source("a2d", "test"),),
    num_steps=30_000,
    batch_size=8,
    compute_dtype="bfloat16",
    data_workers=8,
    eval_every=5000,
  )
  return to_config(task)
