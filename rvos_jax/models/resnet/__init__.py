"""ResNet (He et al. 2016), optionally dilated, as a backbone."""

from rvos_jax.models.resnet.config import ResNetConfig
from rvos_jax.models.resnet.model import ResNet, normalise
from rvos_jax.models.resnet.pretrained import load_resnet

__all__ = ["ResNet", "ResNetConfig", "load_resnet", "normalise"]
