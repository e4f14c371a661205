"""COCO's run-length masks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from jaxtyping import Bool


def decode(encoded: Mapping[str, Any]) -> Bool[np.ndarray, "height width"]:
  """Decodes `size` and `counts`: runs down the columns, background first.

  Raises:
    ValueError: The runs do not fill the frame exactly.
  """
  height, width = encoded["size"]
  counts = encoded["counts"]
  runs = _parse_runs(counts) if isinstance(counts, str) else counts
  if sum(runs) != height * width:
    raise ValueError(f"the run lengths do not fill {width}x{height} pixels")
  is_object = np.arange(len(runs)) % 2 == 1
  return np.repeat(is_object, runs).reshape(width, height).T


def _parse_runs(text: str) -> list[int]:
  """Reads signed numbers of five bits a character, low bits first."""
  runs: list[int] = []
  value = bits = 0
  for character in text:
    code = ord(character) - ord("0")
    value |= (code & 0b11111) << bits
    bits += 5
    if code & 0b100000:  # the number goes on
      continue
    if code & 0b10000:
      value -= 1 << bits
    # From the fourth on, a run is relative to the last one of its colour.
    runs.append(value + (runs[-2] if len(runs) > 2 else 0))
    value = bits = 0
  return runs
