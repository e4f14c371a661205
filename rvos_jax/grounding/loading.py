"""Turns the names of grounding's models into the models."""

import logging
import os

from jax.typing import DTypeLike

from rvos_jax import presets
from rvos_jax.errors import WeightsError
from rvos_jax.grounding.interfaces import Detector, Matcher
from rvos_jax.grounding.owl import OwlDetector
from rvos_jax.grounding.siglip import SiglipMatcher

Name = str | os.PathLike[str]

_log = logging.getLogger(__name__)


def load_detector(detector: Name | Detector, *, dtype: DTypeLike) -> Detector:
  if isinstance(detector, str | os.PathLike):
    return OwlDetector(detector, dtype=dtype)
  return detector


def load_matcher(
  matcher: Name | Matcher | None, *, dtype: DTypeLike
) -> Matcher | None:
  """Only the default may be missing, for those who work from local folders."""
  if not isinstance(matcher, str | os.PathLike):
    return matcher
  try:
    return SiglipMatcher(matcher, dtype=dtype)
  except WeightsError as error:
    if matcher != presets.MATCHER:
      raise
    _log.warning("rvos: choosing with no second opinion: %s", error)
    return None
