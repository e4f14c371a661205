"""RAFT (Teed and Deng 2020), for inference with torchvision's weights."""

from rvos_jax.models.raft.config import LARGE, SMALL, RaftConfig
from rvos_jax.models.raft.model import Encoded, Raft
from rvos_jax.models.raft.pretrained import load_raft

__all__ = ["LARGE", "SMALL", "Encoded", "Raft", "RaftConfig", "load_raft"]
