"""Reads how a thing moves from a verb and the heading that follows it."""

from rvos_jax.language import vocabulary
from rvos_jax.language.clauses import Clause
from rvos_jax.language.things import Motion
from rvos_jax.language.tokens import Kind

_CARRYING_ALONG = vocabulary.TRAVELLING | vocabulary.LEADING
# These give no course: a car that turns left may go either way in the picture.
_ON_THE_SPOT = vocabulary.words("turn spin flip swing dance")


def of_verb(base: str) -> Motion | None:
  if base in vocabulary.RESTING:
    return "still"
  if base in ("rise", "ascend"):
    return "up"
  if base in ("fall", "descend", "sink"):
    return "down"
  if base == "approach":
    return "towards"
  is_lively = base in vocabulary.TRAVELLING or base in vocabulary.LIVELY
  # A sport that the tables lack often ends in one that they have.
  is_sport = base.endswith(("surf", "board", "skat", "danc", "glid"))
  return "moving" if is_lively or is_sport else None


def of_clause(clause: Clause) -> Motion | None:
  """The motion that a clause's verb gives to its subject."""
  is_vertical = clause.where.text in ("up", "down")
  if is_vertical and clause.base in vocabulary.RESTING:
    return None  # "sitting down" is a change of posture
  noun = clause.phrase.noun if clause.phrase and not clause.link.text else ""
  is_object = noun and noun not in vocabulary.SCENERY | vocabulary.SLOPES
  if (
    is_object and not clause.where.text and clause.base in vocabulary.PROPELLING
  ):
    return None
  return of_verb(clause.base)


def is_heading(clause: Clause, verb: str) -> bool:
  """Tells "running to the left" from "running on the left".

  Args:
    clause: A clause with a place or a heading.
    verb: The base form of the thing's latest verb.
  """
  where = clause.where
  if where.kind == Kind.HEADING:
    return True
  is_aimed = verb in _CARRYING_ALONG | vocabulary.LOOKING | vocabulary.LIVELY
  if not where.preposition:
    is_second = Kind.AND in clause.openers  # "turns left and right"
    return is_aimed and (bool(clause.verb) or is_second)
  return is_aimed and where.preposition in (
    "to",
    "toward",
    "towards",
    "into",
    "from",
  )


def of_heading(clause: Clause, verb: str) -> Motion | None:
  """Returns the motion of a clause for which `is_heading` holds."""
  where = clause.where
  if where.motion == "still":
    return "still"
  if where.text == "in motion":
    return "moving"
  is_course = where.text.startswith("from") and where.kind == Kind.HEADING
  if verb not in _CARRYING_ALONG and not (is_course and not verb):
    return None
  if verb in _ON_THE_SPOT or _is_particle(clause):
    return None
  if where.preposition == "from":
    entering: dict[Motion | None, Motion] = {
      "left": "right",
      "right": "left",
      "up": "down",
      "down": "up",
      "away": "towards",
    }
    return entering.get(where.motion, "moving")
  if where.text == "back":
    return "moving"
  if where.text in ("closer", "nearer"):
    return "towards"
  if clause.phrase and clause.phrase.noun:
    if where.text == "away":  # from something other than the camera
      return "moving"
    is_level = not clause.link.text and (
      clause.phrase.noun not in vocabulary.SLOPES
    )
    if where.text in ("up", "down") and is_level:  # "down the street"
      return "moving"
  return where.motion or "moving"


def _is_particle(clause: Clause) -> bool:
  """Finds "pulling up", "speeding up" and "walking up to", which stay level."""
  if clause.where.text == "up" and clause.link.text == "to":
    return True
  return clause.where.text in ("up", "down") and (
    clause.base in vocabulary.LEADING | {"speed"}
  )
