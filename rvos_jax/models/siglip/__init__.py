"""SigLIP (Zhai et al. 2023), and SigLIP 2 at a fixed resolution."""

from rvos_jax.models.siglip.config import SiglipConfig
from rvos_jax.models.siglip.model import Siglip
from rvos_jax.models.siglip.pretrained import load_siglip

__all__ = ["Siglip", "SiglipConfig", "load_siglip"]
