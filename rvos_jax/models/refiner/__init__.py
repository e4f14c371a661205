"""Khoreva et al.'s segmentation network, which refines a box into a mask."""

from rvos_jax.models.refiner.config import HYBRID_RATES, Framing, RefinerConfig
from rvos_jax.models.refiner.model import Refiner

__all__ = ["HYBRID_RATES", "Framing", "Refiner", "RefinerConfig"]
