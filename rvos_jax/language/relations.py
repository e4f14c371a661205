"""Reads how a clause's verb and preposition relate two things."""

from rvos_jax.language import lexicon, vocabulary
from rvos_jax.language.clauses import Clause
from rvos_jax.language.phrases import Phrase
from rvos_jax.language.things import RelationKind
from rvos_jax.language.tokens import END, Kind

_INVERSES: dict[RelationKind, RelationKind] = {
  "holds": "held_by",
  "rides": "ridden_by",
  "left_of": "right_of",
  "above": "below",
  "behind": "in_front_of",
}
_INVERSES |= {inverse: kind for kind, inverse in _INVERSES.items()}


def inverse(kind: RelationKind) -> RelationKind:
  return _INVERSES.get(kind, "near")


def is_setting(phrase: Phrase) -> bool:
  """Whether `phrase` names scenery or an activity rather than an object."""
  return phrase.noun in vocabulary.SCENERY | vocabulary.ACTIVITIES


def of_verb(base: str) -> RelationKind | None:
  if base in vocabulary.RIDING:
    return "rides"
  if base in vocabulary.HOLDING:
    return "holds"
  return None if base in vocabulary.LOOKING | {"do", "perform"} else "near"


def of_owner(noun: str) -> RelationKind:
  """The relation of "its rider" or "her bag" to the owner."""
  if noun in vocabulary.RIDERS:
    return "rides"
  return "near" if lexicon.is_person(noun) else "held_by"


def of_clause(clause: Clause, noun: str, other: str) -> RelationKind | None:
  """Returns how the thing called `noun` stands to the clause's `other`."""
  link = clause.link
  if link is END:
    if clause.verb and clause.where.text in ("", "up"):
      is_passing = clause.where.text and clause.base in vocabulary.TRAVELLING
      return "near" if is_passing else of_verb(clause.base)
    return "near" if clause.where is not END else None
  if link.relation:
    return link.relation
  if link.text == "by" and lexicon.is_past(clause.verb):
    return inverse(of_verb(clause.base) or "near")
  if link.text == "with":
    if other in vocabulary.RIDERS and not lexicon.is_person(noun):
      return "ridden_by"
    return "near" if lexicon.is_animate(other) or other == noun else "holds"
  if link.text == "of":
    return of_owner(noun)
  if link.text in ("on", "onto", "upon"):
    whole_of = clause.phrase and clause.phrase.whole_of
    if whole_of and whole_of.noun == "side":
      return "near"
    is_worn = lexicon.is_person(other) and not lexicon.is_person(noun)
    return "held_by" if is_worn else "rides"
  if link.text in ("in", "inside") and other in vocabulary.VEHICLES:
    return "rides"
  if link.text == "over":
    return "above"
  is_remote = link.text in ("than", "like", "for", "from", "about", "during")
  return None if is_remote or clause.base in vocabulary.LOOKING else "near"


def of_relative_clause(
  predicate: Clause, subject: str, noun: str
) -> RelationKind | None:
  """Relates the bench, `noun`, in "the bench the man, `subject`, sits on".

  Returns None if `predicate` has an object of its own, or no verb.
  """
  if not predicate.verb:
    return None
  if predicate.link is END and predicate.where.kind == Kind.PLACE:
    return inverse(of_verb(predicate.base) or "near")
  if predicate.phrase:  # "the ball he holds in his hand"
    is_held = predicate.link is not END and predicate.base in vocabulary.HOLDING
    return "held_by" if is_held else None
  if predicate.link is END and predicate.base in ("sit", "stand", "lie"):
    return "ridden_by"  # "on which he sits"
  return inverse(of_clause(predicate, subject, noun) or "near")


def of_body_part(clause: Clause, *, is_person: bool) -> RelationKind:
  """The relation to the man of "in the man's hands"."""
  is_agent = clause.link.text == "by" and lexicon.is_past(clause.verb)
  if not (is_agent or clause.link.text in ("in", "on")):
    return clause.link.relation or "near"
  is_back = clause.phrase is not None and clause.phrase.noun == "back"
  return "rides" if is_back and is_person else "held_by"


def is_content(phrase: Phrase, noun: str) -> bool:
  """Tells "a cup of coffee" from "the wheel of the car" and "head of dog"."""
  is_owner = lexicon.is_animate(phrase.noun) or lexicon.is_person(noun)
  return phrase.determiner is END and not is_owner
