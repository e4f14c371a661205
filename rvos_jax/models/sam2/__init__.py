"""SAM 2.1 (Ravi et al. 2024): promptable segmentation with a video memory."""

from rvos_jax.models.sam2.config import Sam2Config
from rvos_jax.models.sam2.memory_bank import MemoryBank
from rvos_jax.models.sam2.model import Features, Prediction, Sam2
from rvos_jax.models.sam2.pretrained import load_sam2
from rvos_jax.models.sam2.prompt_encoder import PointLabel, Points

__all__ = [
  "Features",
  "MemoryBank",
  "PointLabel",
  "Points",
  "Prediction",
  "Sam2",
  "Sam2Config",
  "load_sam2",
]
