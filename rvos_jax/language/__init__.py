"""Reads an English referring sentence as a structure, without any model."""

from rvos_jax.language.reader import read_sentence
from rvos_jax.language.things import (
  Colour,
  Motion,
  Place,
  Relation,
  RelationKind,
  Side,
  Thing,
)

__all__ = [
  "Colour",
  "Motion",
  "Place",
  "Relation",
  "RelationKind",
  "Side",
  "Thing",
  "read_sentence",
]
