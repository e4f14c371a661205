"""Decides which thing a clause is about."""

from rvos_jax.language import lexicon, motion, relations, vocabulary
from rvos_jax.language.clauses import Clause
from rvos_jax.language.draft import Draft
from rvos_jax.language.tokens import END, Kind

_JOINTS = frozenset({Kind.AND, Kind.COMMA})


def is_conjunct(clause: Clause) -> bool:
  return clause.is_bare and Kind.AND in clause.openers


def is_attribute(clause: Clause) -> bool:
  """Whether the clause's phrase is clothing, a part, or just adjectives."""
  phrase = clause.phrase
  if not phrase or phrase.pronoun or clause.link.relation:
    return False
  if phrase.noun == "hand" and phrase.determiner.text == "a":
    return False  # someone else's: "a bird on a hand"
  if phrase.noun:
    return lexicon.is_attribute(phrase.noun) and clause.link.text != "of"
  is_one = any(token.text in vocabulary.NAMELESS for token in phrase.tokens)
  return clause.is_bare or not is_one


def is_epithet(clause: Clause) -> bool:
  """Whether it only singles its subject out: "in red", "on the left"."""
  is_place = clause.where.kind == Kind.PLACE and not clause.verb
  return not clause.openers and (is_place or is_attribute(clause))


def turns_back(clause: Clause) -> bool:
  """Finds "riding it" and "on it", as in "a bike with a man | on it"."""
  is_mounted = clause.base in vocabulary.RIDING or clause.link.text == "on"
  return is_mounted and clause.phrase is not None and clause.phrase.refers_back


def starts_thing(clause: Clause, *, is_in_list: bool) -> bool:
  """Whether `clause` asks for one more thing.

  Args:
    clause: The next clause.
    is_in_list: Whether an "and" is still to come, so that a comma counts.
  """
  phrase = clause.phrase
  if not (clause.is_bare and phrase) or clause.openers - _JOINTS:
    return False
  if phrase.refers_back:
    return False
  if Kind.AND in clause.openers:
    is_one = any(token.text == "one" for token in phrase.tokens)
    return bool(phrase.noun) or phrase.determiner is not END or is_one
  is_listed = Kind.COMMA in clause.openers and is_in_list
  return is_listed and bool(phrase.noun) and not is_attribute(clause)


def starts_aside(
  clause: Clause, following: Clause, *, has_predicate: bool
) -> bool:
  """Finds "while a dog watches", which is about something else."""
  if not (clause.is_bare and clause.phrase) or clause.phrase.refers_back:
    return False
  is_second_sentence = has_predicate and following.is_finite
  return Kind.WHILE in clause.openers or (
    is_second_sentence and bool(clause.openers & _JOINTS)
  )


def continues_list(clause: Clause, previous: Clause, draft: Draft) -> bool:
  """Tells "in a hat and glasses" from "in a hat and a dog"."""
  phrase, last = clause.phrase, previous.phrase
  if not (clause.is_bare and phrase and last and clause.openers & _JOINTS):
    return False
  if clause.openers - _JOINTS or not phrase.noun:
    return False
  is_definite = phrase.determiner.text == "the"
  if lexicon.is_attribute(phrase.noun) or relations.is_setting(phrase):
    return is_attribute(previous) or not is_definite
  if draft.noun == phrase.noun or Kind.AND not in clause.openers:
    return False
  if lexicon.is_animate(phrase.noun) and not lexicon.is_animate(last.noun):
    return False
  if lexicon.is_person(phrase.noun) and not lexicon.is_person(last.noun):
    return False
  if phrase.determiner.kind == Kind.OWNER:
    return last.determiner.kind == Kind.OWNER and previous.link.text == "with"
  if is_attribute(previous) or relations.is_setting(last):
    is_held = previous.link.text == "with" or previous.base == "wear"
    return is_held and not is_definite
  return not is_definite


def stays_with_other(
  clause: Clause, other: Draft, draft: Draft, *, is_carried: bool
) -> bool:
  """Whether `clause` goes on about `other`, or returns to `draft`.

  Args:
    clause: The next clause.
    other: The thing that was named last.
    draft: The thing to which `other` is related.
    is_carried: Whether `draft` holds or rides `other`. They are then in one
      place and move as one, so most that follows is said of `draft`.
  """
  if Kind.WHO in clause.openers:
    return other.is_person or not draft.is_person or not is_carried
  if clause.is_finite or clause.openers & (_JOINTS | {Kind.WHILE}):
    return False
  if clause.link.text == "of" or (other.ordinal and clause.where.sides):
    return True
  is_worn = clause.base in vocabulary.WEARING or (
    is_attribute(clause) and clause.link.text in ("", "in", "with")
  )
  if (
    clause.phrase and clause.phrase.determiner.kind == Kind.OWNER and is_carried
  ):
    return False  # "holding a baby | in her arms"
  if is_worn or clause.base in vocabulary.HOLDING - {"walk"}:
    return other.is_person or not (is_carried or draft.is_person)
  if clause.verb:
    # "The man behind the table | talking" is not about the table.
    can_act = lexicon.is_animate(other.noun) or not lexicon.is_animate(
      draft.noun
    )
    return can_act and not is_carried
  if clause.where is not END and motion.is_heading(clause, draft.verb):
    return bool(other.verb)
  return not is_carried and (bool(other.verb) or not clause.link.relation)
