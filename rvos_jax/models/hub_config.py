"""Reads a hub config.json into frozen dataclasses."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from rvos_jax.errors import WeightsError


@dataclasses.dataclass(frozen=True, kw_only=True)
class HubConfig:
  """Fields have transformers' names and defaults, since files omit defaults."""

  # Switches on which every published size agrees, and which the model builds
  # in. Another value would load cleanly and compute something else.
  fixed: ClassVar[Mapping[str, Any]] = {}

  @classmethod
  def from_json(cls, values: Mapping[str, Any]) -> Self:
    for key, expected in cls.fixed.items():
      if values.get(key, expected) != expected:
        raise WeightsError(
          f"config.json sets {key} to {values[key]!r}, but only {expected!r}"
          " is supported"
        )
    fields = {}
    for field in dataclasses.fields(cls):
      if (value := values.get(field.name)) is None:
        continue
      if isinstance(field.default, HubConfig):
        value = field.default.from_json(value)
      fields[field.name] = tuple(value) if isinstance(value, list) else value
    return cls(**fields)
