"""OWL-ViT and OWLv2 (Minderer et al. 2022, 2023): open-vocabulary detection."""

from rvos_jax.models.owlvit.config import OwlVitConfig
from rvos_jax.models.owlvit.model import Detections, OwlVit
from rvos_jax.models.owlvit.pretrained import load_owlvit

__all__ = ["Detections", "OwlVit", "OwlVitConfig", "load_owlvit"]
