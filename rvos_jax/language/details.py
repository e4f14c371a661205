"""Takes into a draft the parts of a clause that name no other thing."""

from rvos_jax.language import lexicon, motion, vocabulary
from rvos_jax.language.clauses import Clause
from rvos_jax.language.colours import read_colours
from rvos_jax.language.draft import Draft
from rvos_jax.language.phrases import Phrase
from rvos_jax.language.things import RelationKind, Side
from rvos_jax.language.tokens import END, Kind

_SIDES_OF_LINKS: dict[RelationKind | None, Side] = {
  "behind": "back",
  "in_front_of": "front",
  "above": "top",
  "below": "bottom",
  "between": "middle",
}


def add_verb(draft: Draft, clause: Clause) -> list[str]:
  """Takes in the verb, and returns its words for the description."""
  if not clause.verb:
    return []
  base, is_past = clause.base, lexicon.is_past(clause.verb)
  is_handled = base in vocabulary.HOLDING - vocabulary.WEARING
  has_object = bool(
    clause.phrase and not clause.phrase.is_quality and clause.link is END
  )
  if (
    is_past
    and not has_object
    and (clause.link.text == "by" or (is_handled and not draft.is_person))
  ):
    if motion.of_verb(base) == "moving":  # what is thrown or ridden moves too
      draft.add_motion("moving")
      draft.verb = "move"
    return []
  follows_verb = bool(draft.verb)
  draft.verb = base
  draft.add_motion(motion.of_clause(clause))
  if base in vocabulary.RIDING | vocabulary.WEARING and has_object:
    draft.assume_person()
  if base == "have":
    return ["with"]
  if clause.is_infinitive and follows_verb:  # "trying to crawl"
    return ["to", clause.verb]
  is_active = has_object or base in vocabulary.TRAVELLING | {"sit", "stand"}
  verb = (
    clause.verb if is_past and not is_active else lexicon.gerund(clause.verb)
  )
  is_joined = draft.details and Kind.AND in clause.openers
  return ["and" if is_joined else "", clause.manner, verb]


def add_where(draft: Draft, clause: Clause, words: list[str]) -> list[str]:
  """Takes in a place or a heading, and returns the words still worth saying."""
  where = clause.where
  is_counted = draft.ordinal and where.preposition == "from" and not clause.verb
  if is_counted or not motion.is_heading(clause, draft.verb):
    draft.add_places(where.sides)
    return words
  # "Walking with its head | down" is a pose.
  last = draft.details[-1].rpartition(" ")[2] if draft.details else ""
  is_pose = where.text in ("up", "down") and not (clause.verb or clause.phrase)
  if is_pose and lexicon.is_attribute(last):
    return [where.text]
  found = motion.of_heading(clause, draft.verb)
  draft.add_motion(found)
  if clause.base in vocabulary.LOOKING and not clause.phrase:
    return []
  is_particle = where.text in ("up", "down", "upside down", "around") and (
    (found is None and where.text != "around")
    or (clause.phrase and clause.link is END)
  )
  return [*words, where.text] if words and is_particle else words


def add_attribute(
  draft: Draft, clause: Clause, phrase: Phrase, words: list[str]
) -> None:
  """Takes in clothing or a body part; `words` are those that introduce it."""
  if phrase.noun in vocabulary.CLOTHES:
    draft.assume_person()
  is_dressed = draft.is_person or not draft.head or bool(clause.verb)
  part = phrase.noun or ("clothes" if is_dressed else None)
  if part in ("clothing", "cloth", "outfit", "attire"):
    part = "clothes"
  draft.colours += read_colours(phrase.tokens, part=part)
  if clause.is_bare and "and" not in words:  # "guy blue shirt"
    words = ["with" if phrase.noun in vocabulary.BODY_PARTS else "in"]
  say(draft, clause, [*words, phrase.text])


def add_adjectives(
  draft: Draft, clause: Clause, phrase: Phrase, words: list[str]
) -> None:
  """Takes in a phrase without a noun: "in red", "is black", "second left"."""
  has_colour = any(token.kind == Kind.COLOUR for token in phrase.tokens)
  is_worn = clause.link.text == "in" or clause.base in vocabulary.WEARING
  if is_worn or (has_colour and draft.is_person and not clause.verb):
    draft.add_modifiers([t for t in phrase.tokens if t.kind == Kind.PLACE])
    add_attribute(draft, clause, phrase, [*words, clause.link.text])
  elif (
    clause.is_bare
    and draft.details
    and not clause.openers
    and all(token.kind == Kind.WORD for token in phrase.tokens)
  ):
    say(draft, clause, [phrase.text])  # "with the lid | open"
  elif clause.is_bare:
    draft.add_modifiers(phrase.tokens)
    draft.colours += read_colours(phrase.tokens, part=None)
  elif phrase.is_quality:
    say(draft, clause, [*words, clause.link.text, phrase.text])
  elif clause.base not in vocabulary.LOOKING:  # "facing the front"
    positions = (Kind.PLACE, Kind.ORDINAL)
    if [token.text for token in phrase.tokens] != ["first"]:  # "jumps first"
      draft.add_modifiers([t for t in phrase.tokens if t.kind in positions])
    say(draft, clause, words)


def add_setting(draft: Draft, clause: Clause, phrase: Phrase) -> None:
  """Takes the hint of "on the left side of the road" or "in the back row"."""
  link = clause.link
  is_goal = link.preposition in ("to", "toward", "towards")
  if is_goal and draft.verb in vocabulary.TRAVELLING:
    draft.add_motion(link.motion)
    return
  is_group = phrase.whole_of is not None or phrase.noun in vocabulary.GROUPS
  for side in link.sides:
    is_clear = is_group or side not in ("middle", "top", "bottom")
    draft.add_places((side,), is_vague=not is_clear)
  for token in (phrase.whole_of or phrase).tokens:
    draft.add_places(token.sides, is_vague=True)


def add_bare_link(draft: Draft, clause: Clause) -> None:
  """A relation to nothing in particular is a place: "the man behind"."""
  side = _SIDES_OF_LINKS.get(clause.link.relation)
  if side and clause.base not in vocabulary.LOOKING:  # "looking ahead"
    draft.add_places((side,))


def say(draft: Draft, clause: Clause, words: list[str]) -> None:
  """Adds words to the description, and to the action if they are one."""
  words = [word for word in words if word]
  if words in ([], ["and"]):
    return
  draft.details += words
  if clause.verb and clause.base not in vocabulary.WEARING | {"have"}:
    is_first = words[0] == "and" and not draft.actions
    draft.actions += words[1:] if is_first else words
