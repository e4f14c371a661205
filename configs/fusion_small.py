"""A small fusion network from a CPU, on two thirds of some J-HMDB clips.

  python benchmarks/fusion_split.py JHMDB SPLIT
  rvos prepare jhmdb --root SPLIT/train --data-dir DATA
  rvos train fusion_small --workdir runs/small --config.data_dir=DATA

Hardware: a CPU, for about 6 core-minutes.
Aim: mean IoU of 0.51 on the held-out third of 76 clips. The paper has no such
run; docs/fusion-training.md gives ours.

To fit that time it departs from the paper: a frozen ResNet-18, a narrow random
one for motion, a Bi-LSTM, a small canvas, more augmentation, and neither the
transformer nor the alignment loss.
"""

import ml_collections

from rvos_jax.models.bert import BertConfig
from rvos_jax.models.fusion import FusionConfig, TextConfig
from rvos_jax.models.resnet import ResNetConfig
from rvos_jax.training.config import to_config
from rvos_jax.training.fusion import Augmentation, FusionTask
from rvos_jax.training.settings import Source


def get_config() -> ml_collections.ConfigDict:
  sizes = BertConfig(vocab_size=4096, hidden_size=32)
  task = FusionTask(
    network=FusionConfig(
      size=192,
      appearance=ResNetConfig(depth=18),
      motion=ResNetConfig(depth=18, width=8),
      text=TextConfig(model="", encoder="lstm", bert=sizes),
      width=32,
      heads=2,
      aspp_rates=(1,),
      transformer_layers=0,
      use_alignment=False,
    ),
    appearance_weights="timm/resnet18.a1_in1k",
    frozen=("encoders.appearance.backbone",),
    train_data=(Source("jhmdb", "test"),),
    augmentation=Augmentation(
      brightness=0.3,
      contrast=0.3,
      saturation=0.3,
      zoom=1.3,
      shift=0.1,
      mirror=True,
    ),
    learning_rate=2e-3,
    num_steps=600,
    batch_size=8,
    compute_dtype="bfloat16",
    log_every=50,
    checkpoint_every=100,
  )
  return to_config(task)
