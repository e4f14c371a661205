"""Zhao et al.'s network on Ref-YouTube-VOS.

  rvos prepare ref-youtube-vos --root YTVOS --data-dir DATA
  rvos train fusion_ref_youtube_vos --workdir runs/ytvos --config.data_dir=DATA

Hardware: sized for 8 GPUs or TPU cores. It has not been run.
Aim: J 44.1 and F 46.2 on the validation server (the supplement's table 5). The
authors give no schedule; this is A2D's, made longer for a larger set.
"""

import ml_collections

from rvos_jax.configs import fusion_a2d
from rvos_jax.training.settings import Source


def get_config() -> ml_collections.ConfigDict:
  config = fusion_a2d.get_config()
  config.train_data = (Source("ref-youtube-vos", "train"),)
  config.eval_data = ()  # the other splits' masks are withheld
  config.augmentation.reach = 1  # its pictures are five frames apart already
  config.num_steps = 120_000
  return config
