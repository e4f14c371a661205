"""Turns a box on one frame into a mask, with a trained refiner."""

from rvos_jax.refining.box_refiner import BoxRefiner

__all__ = ["BoxRefiner"]
