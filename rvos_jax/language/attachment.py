"""Decides which thing a clause is about."""

from collections.abc import Sequence

from rvos_jax.language import lexicon, motion, relations, vocabulary
from rvos_jax.language.clauses import Clause
from rvos_jax.language.draft import Draft
from rvos_jax.language.phrases import Phrase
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
  return clause.is_bare or not phrase.is_one


def is_part(clause: Clause, draft: Draft) -> bool:
  """Finds parts that no table lists: "a bag | with straps", "in red sari"."""
  phrase = clause.phrase
  if not (phrase and draft.head) or phrase.noun in ("", draft.noun):
    return False
  if lexicon.is_animate(phrase.noun) or relations.is_setting(phrase):
    return False
  if draft.is_person:
    return (
      clause.link.text == "in"
      and phrase.determiner is END
      and phrase.tokens[0].kind == Kind.COLOUR
      and phrase.noun not in vocabulary.VEHICLES
    )
  has_it = clause.base == "have" or clause.link.text == "with"
  is_own = phrase.determiner.text == "its" and clause.base != "play"
  is_inert = not lexicon.is_animate(draft.noun) and clause.base in ("", "have")
  return has_it and (is_own or is_inert)


def is_belonging(clause: Clause, phrase: Phrase, draft: Draft) -> bool:
  """Finds "a man | with his bike", but not "playing with his dog".

  Args:
    clause: The clause that governs `phrase`, or the list that it is in.
    phrase: What may belong to `draft`.
    draft: The owner.
  """
  first = clause.phrase or phrase
  return (
    draft.is_person
    and not (draft.verb or clause.is_finite)
    and clause.link.text == "with"
    and first.determiner.kind == Kind.OWNER
    and phrase.determiner.kind in (Kind.OWNER, Kind.END)
    and bool(phrase.noun)
    and not lexicon.is_person(phrase.noun)
  )


def is_pose(clause: Clause) -> bool:
  """Finds "bent down" and "open", as in "with its arm | bent down"."""
  if clause.openers or clause.where.kind == Kind.PLACE:
    return False
  return clause.phrase is None or clause.phrase.is_quality


def is_epithet(clause: Clause) -> bool:
  """Whether it only singles its subject out: "in red", "on the left"."""
  return not clause.openers and (clause.is_place or is_attribute(clause))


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


def shares_verb(last: Phrase, clauses: Sequence[Clause]) -> bool:
  """Tells "a man and a woman dancing" from "and the woman following him"."""
  if any(clause.phrase and clause.phrase.refers_back for clause in clauses):
    return False
  if any(clause.is_finite for clause in clauses):
    return True
  is_singled_out = last.determiner.text == "the" or any(
    Kind.WHO in clause.openers or clause.base in vocabulary.WEARING
    for clause in clauses
  )
  return not is_singled_out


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


def continues_list(
  clause: Clause, previous: Clause, draft: Draft, *, has_predicate: bool
) -> bool:
  """Tells "in a hat and glasses" from "in a hat and a dog"."""
  phrase, last = clause.phrase, previous.phrase
  if not (clause.is_bare and phrase and last and clause.openers & _JOINTS):
    return False
  if clause.openers - _JOINTS or not phrase.noun:
    return False
  if has_predicate or previous.link.relation == "between":
    return Kind.AND in clause.openers or is_attribute(clause)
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
    is_held = previous.link.text == "with" or previous.base in ("wear", "have")
    is_worn = phrase.determiner is END and not lexicon.is_animate(phrase.noun)
    return (is_held or (is_worn and is_attribute(previous))) and not is_definite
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
