"""Decides which thing each clause of a sentence describes."""

import collections
import dataclasses

from rvos_jax.language import lexicon, motion, relations, vocabulary
from rvos_jax.language.clauses import Clause, split_clauses
from rvos_jax.language.colours import read_colours
from rvos_jax.language.draft import Draft
from rvos_jax.language.phrases import Phrase
from rvos_jax.language.things import Relation, RelationKind, Thing
from rvos_jax.language.tokens import END, Kind, tokenize

_DEEPEST = 3
_JOINTS = frozenset({Kind.AND, Kind.COMMA})
_PERSONAL = vocabulary.words("he she it they him her them")


def read_sentence(text: str) -> tuple[Thing, ...]:
  """Returns one `Thing` for each thing that an English sentence asks for.

  Any text gives at least one; text that is not English is its own head.

  >>> [thing.head for thing in read_sentence("the horse and its rider")]
  ['horse', 'rider']
  """
  tokens = tokenize(text)
  if not any(
    token.text.isascii() and token.text[0].isalpha() for token in tokens
  ):
    whole = " ".join(text.lower().split()) or "object"
    return (Thing(whole, whole, whole),)
  return _Reader(split_clauses(tokens)).read()


class _Reader:
  """Hands each clause, once, to the thing or to the other that it is about."""

  def __init__(self, clauses: list[Clause]):
    self._clauses = collections.deque(clauses)
    self._first: Thing | None = None  # what "she" and "its" refer to
    self._conjunctions = sum(map(_is_conjunct, clauses))

  def read(self) -> tuple[Thing, ...]:
    drafts = [self._read_thing(self._take_subject())]
    self._first = dataclasses.replace(
      drafts[0].finish(), relations=(), with_own=()
    )
    while self._clauses:
      drafts.append(self._read_thing(self._take().phrase or Phrase()))
    # "The black dog and the white one", "the left and the right dog".
    if named := next((draft for draft in drafts if draft.head), None):
      for draft in drafts:
        if not draft.head:
          draft.head, draft.is_person = named.head, named.is_person
    return tuple(draft.finish() for draft in drafts)

  def _take(self) -> Clause:
    clause = self._clauses.popleft()
    self._conjunctions -= _is_conjunct(clause)
    return clause

  def _take_subject(self) -> Phrase:
    """Finds the subject, also in "on the left, a man" and "in red a man"."""
    for index, clause in enumerate(self._clauses):
      if clause.is_bare and clause.phrase:
        if index and Kind.AND in clause.openers:
          break
        del self._clauses[index]
        return clause.phrase
      if clause.verb:
        break
    return Phrase()

  def _read_thing(self, phrase: Phrase) -> Draft:
    draft = self._start(phrase, depth=0)
    previous = Clause()
    has_predicate = False
    while self._clauses:
      clause = self._clauses[0]
      if self._starts_aside(clause, has_predicate):
        self._clauses.clear()
        break
      if _continues_list(clause, previous, draft):
        clause = self._take()
        self._add_object(
          draft,
          dataclasses.replace(previous, phrase=clause.phrase),
          depth=0,
          words=["and"],
        )
      elif self._starts_thing(clause):
        break
      else:
        previous = self._take()
        has_predicate |= previous.is_finite
        self._add_clause(draft, previous, depth=0)
    return draft

  def _starts_aside(self, clause: Clause, has_predicate: bool) -> bool:
    """Finds "while a dog watches", which is about something else."""
    if not (clause.is_bare and clause.phrase) or clause.phrase.pronoun:
      return False
    has_own_verb = len(self._clauses) > 1 and self._clauses[1].is_finite
    return Kind.WHILE in clause.openers or (
      has_predicate and has_own_verb and bool(clause.openers & _JOINTS)
    )

  def _starts_thing(self, clause: Clause) -> bool:
    if not (clause.is_bare and clause.phrase) or clause.openers - _JOINTS:
      return False
    phrase = clause.phrase
    if phrase.pronoun in _PERSONAL:
      return False
    if Kind.AND in clause.openers:
      return bool(phrase.noun) or phrase.determiner is not END
    is_listed = Kind.COMMA in clause.openers and self._conjunctions > 0
    return (
      is_listed and bool(phrase.noun) and not lexicon.is_attribute(phrase.noun)
    )

  def _start(self, phrase: Phrase, depth: int) -> Draft:
    draft = Draft.of(phrase)
    owner = None
    if phrase.owner and depth < _DEEPEST:
      owner = self._start(phrase.owner, depth + 1).finish()
    elif phrase.determiner.kind == Kind.OWNER and not depth:
      owner = self._first
    if owner:
      draft.relations.append(Relation(relations.of_owner(phrase.noun), owner))
    return draft

  def _read_other(
    self, phrase: Phrase, draft: Draft, depth: int, *, is_loose: bool
  ) -> Thing:
    """Reads a related thing, with the clauses that are about it."""
    other = self._start(phrase, depth + 1)
    if not other.head:
      other.head, other.is_person = draft.head, draft.is_person
    while self._clauses and _is_about(self._clauses[0], other, draft, is_loose):
      self._add_clause(other, self._take(), depth + 1)
    return other.finish()

  def _add_clause(self, draft: Draft, clause: Clause, depth: int) -> None:
    if clause.is_bare and self._add_relative_clause(draft, clause, depth):
      return
    if Kind.NOT in clause.openers:
      if clause.base == "move" and clause.where is END:
        draft.motion = "still"
      return
    is_passive = (
      lexicon.is_past(clause.verb)
      and (
        clause.link.text == "by"
        or clause.base in vocabulary.HOLDING - vocabulary.WEARING
      )
      and (clause.link is not END or clause.phrase is None)
    )
    words = []
    if clause.verb and not is_passive:
      draft.verb = clause.base
      draft.add_motion(motion.of_verb(clause.base))
      words = _verb_words(clause, follows_verb=bool(draft.actions))
    if clause.where is not END:
      words = _add_where(draft, clause, words)
    if clause.phrase:
      self._add_object(draft, clause, depth, words)
    else:
      if not clause.verb and clause.link.relation in ("behind", "in_front_of"):
        draft.add_places(
          ("back" if clause.link.relation == "behind" else "front",)
        )
      _say(draft, clause, words)

  def _add_relative_clause(
    self, draft: Draft, clause: Clause, depth: int
  ) -> bool:
    """Reads "the horse | the man | is riding", and says whether it was one."""
    phrase = clause.phrase
    if not phrase or not self._clauses or clause.openers - {Kind.WHO}:
      return False
    predicate = self._clauses[0]
    is_named = phrase.pronoun or phrase.noun
    if not is_named or lexicon.is_attribute(phrase.noun):
      return False
    lacks_object = not predicate.phrase or (
      predicate.link is not END and predicate.base in vocabulary.HOLDING
    )
    if not predicate.verb or not lacks_object or depth >= _DEEPEST:
      return False
    self._take()
    if predicate.phrase:
      predicate = Clause(verb=predicate.verb)
    kind = relations.of_clause(predicate, phrase.noun, draft.head)
    if phrase.pronoun in _PERSONAL and self._first:
      other = self._first
    else:
      other = self._start(phrase, depth + 1).finish()
    draft.relations.append(Relation(relations.inverse(kind or "near"), other))
    return True

  def _add_object(
    self, draft: Draft, clause: Clause, depth: int, words: list[str]
  ) -> None:
    """Takes in a clause's noun phrase; `words` are those that lead up to it."""
    phrase, link = clause.phrase, clause.link
    assert phrase is not None
    if words == ["and"]:
      said = [*words, phrase.text]
    else:
      said = [*words, link.text, phrase.text]
    is_part = phrase.noun in vocabulary.BODY_PARTS
    if is_part and phrase.owner:  # "in the man's hands"
      kind: RelationKind | None = link.relation or (
        "rides" if phrase.noun == "back" and draft.is_person else "held_by"
      )
      self._relate(
        draft, kind if link is not END else "near", phrase.owner, depth
      )
      _say(draft, clause, words)
    elif phrase.pronoun in _PERSONAL or phrase.pronoun.endswith("self"):
      _say(draft, clause, said if link is END else words)
    elif _is_attribute(clause):
      _add_attribute(draft, clause, said)
      self._add_own(draft, clause, depth)
    elif relations.is_setting(phrase) or (link.sides and phrase.whole_of):
      _add_setting(draft, clause)
      _say(draft, clause, said if link is END else words)
    elif link.text == "of" and _is_content(phrase):
      _say(draft, clause, said)
    elif phrase.noun or phrase.pronoun or phrase.determiner is not END:
      noun = draft.head.rpartition(" ")[2]
      kind = relations.of_clause(clause, noun, phrase.noun)
      is_shown = kind in ("holds", "rides") or (clause.verb and link is END)
      _say(draft, clause, said if is_shown else words)
      self._add_own(draft, clause, depth)
      self._relate(draft, kind, phrase, depth)
    else:
      _say(draft, clause, words)

  def _add_own(self, draft: Draft, clause: Clause, depth: int) -> None:
    phrase = clause.phrase
    if not phrase or clause.link.text != "with":
      return
    is_own = phrase.determiner.kind == Kind.OWNER or (
      phrase.determiner is END and draft.with_own
    )
    if is_own and phrase.noun and phrase.noun not in vocabulary.BODY_PARTS:
      draft.with_own.append(self._start(phrase, depth + 1).finish())

  def _relate(
    self, draft: Draft, kind: RelationKind | None, phrase: Phrase, depth: int
  ) -> None:
    if depth >= _DEEPEST:
      return
    is_loose = kind not in ("holds", "rides")
    other = self._read_other(phrase, draft, depth, is_loose=is_loose)
    if kind == "between" and other.count == 1:
      if self._clauses and _is_conjunct(self._clauses[0]):
        draft.relations.append(Relation(kind, other))
        second = self._take().phrase or Phrase()
        other = self._read_other(second, draft, depth, is_loose=True)
      else:
        kind = "near"
    if kind:
      draft.relations.append(Relation(kind, other))


def _is_conjunct(clause: Clause) -> bool:
  return clause.is_bare and Kind.AND in clause.openers


def _is_content(phrase: Phrase) -> bool:
  """Tells "a cup of coffee" from "the wheel of the car"."""
  return phrase.determiner is END and not lexicon.is_person(phrase.noun)


def _is_attribute(clause: Clause) -> bool:
  """Whether the clause's phrase is clothing, a part, or just adjectives."""
  phrase = clause.phrase
  if not phrase or phrase.pronoun or clause.link.relation:
    return False
  if phrase.noun:
    return lexicon.is_attribute(phrase.noun) and clause.link.text != "of"
  is_one = any(token.text in vocabulary.NAMELESS for token in phrase.tokens)
  return clause.is_bare or not is_one


def _continues_list(clause: Clause, previous: Clause, draft: Draft) -> bool:
  """Tells "in a hat and glasses" from "in a hat and a dog"."""
  phrase, last = clause.phrase, previous.phrase
  if not (clause.is_bare and phrase and last and clause.openers & _JOINTS):
    return False
  if clause.openers - _JOINTS or not phrase.noun:
    return False
  if lexicon.is_attribute(phrase.noun) or relations.is_setting(phrase):
    return _is_attribute(previous) or phrase.determiner.text != "the"
  if lexicon.is_person(phrase.noun) and not lexicon.is_person(last.noun):
    return False
  if draft.head.endswith(phrase.noun) or Kind.AND not in clause.openers:
    return False
  if _is_attribute(previous) or relations.is_setting(last):
    is_held = previous.link.text == "with" or previous.base == "wear"
    return is_held and phrase.determiner.text != "the"
  if phrase.determiner.kind == Kind.OWNER:
    return last.determiner.kind == Kind.OWNER
  return phrase.determiner.text != "the"


def _is_about(
  clause: Clause, other: Draft, draft: Draft, is_loose: bool
) -> bool:
  """Whether `clause` goes on about `other`, or returns to `draft`.

  Args:
    clause: The next clause.
    other: The thing that was named last.
    draft: The thing to which `other` is related.
    is_loose: False if `draft` holds or rides `other`. They are then in one
      place and move as one, so most that follows is said of `draft`.
  """
  if clause.is_finite or clause.openers & (_JOINTS | {Kind.WHILE}):
    return False
  if Kind.WHO in clause.openers:
    return other.is_person or not draft.is_person or is_loose
  if clause.link.text == "of" or (other.ordinal and clause.where.sides):
    return True
  is_worn = clause.base in vocabulary.WEARING or (
    _is_attribute(clause) and clause.link.text in ("", "in", "with")
  )
  if is_worn or clause.base in vocabulary.HOLDING - {"walk"}:
    return other.is_person or (is_loose and not draft.is_person)
  if clause.where.kind == Kind.HEADING and not clause.verb:
    return bool(other.verb)
  if clause.verb:
    # "The man behind the table | talking" is not about the table.
    return is_loose and (other.is_person or not draft.is_person)
  if clause.where is not END:
    return is_loose and not (
      motion.is_heading(clause, draft.verb) and not other.verb
    )
  return is_loose and (bool(other.verb) or not clause.link.relation)


def _verb_words(clause: Clause, *, follows_verb: bool) -> list[str]:
  if clause.base == "have":
    return ["with"]
  is_state = lexicon.is_past(clause.verb) and not (
    clause.phrase and clause.link is END
  )
  verb = clause.verb if is_state else lexicon.gerund(clause.verb)
  is_joined = follows_verb and Kind.AND in clause.openers
  return ["and", verb] if is_joined else [verb]


def _add_where(draft: Draft, clause: Clause, words: list[str]) -> list[str]:
  """Takes in a place or a heading, and returns the words still worth saying."""
  where = clause.where
  if draft.ordinal and where.sides or not motion.is_heading(clause, draft.verb):
    draft.add_places(where.sides)
    return words
  found = motion.of_heading(clause, draft.verb)
  draft.add_motion(found)
  if clause.base in vocabulary.LOOKING and not clause.phrase:
    return []
  is_particle = where.text in ("up", "down", "upside down") and (
    found is None or (clause.phrase and clause.link is END)
  )
  return [*words, where.text] if words and is_particle else words


def _add_attribute(draft: Draft, clause: Clause, said: list[str]) -> None:
  phrase = clause.phrase
  assert phrase is not None
  is_worn = clause.link.text == "in" or clause.base in vocabulary.WEARING
  if not phrase.noun and not is_worn:
    if clause.is_bare:  # "the dog is black", "dog, second from the left"
      draft.add_modifiers(phrase.tokens)
      draft.colours += read_colours(phrase.tokens, part=None)
    else:
      for token in phrase.tokens:
        if token.kind in (Kind.PLACE, Kind.ORDINAL):
          draft.add_modifiers([token])
      _say(draft, clause, said[:-2])
    return
  if not draft.head and (
    phrase.noun in vocabulary.CLOTHES or clause.base in vocabulary.WEARING
  ):
    draft.head, draft.is_person = "person", True
  is_dressed = draft.is_person or not draft.head or bool(clause.verb)
  part = phrase.noun or ("clothes" if is_dressed else None)
  if part in ("clothing", "cloth", "outfit", "attire"):
    part = "clothes"
  draft.colours += read_colours(phrase.tokens, part=part)
  if clause.is_bare and said[0] != "and":  # "guy blue shirt"
    said = ["in" if phrase.noun in vocabulary.CLOTHES else "with", *said]
  _say(draft, clause, said)


def _add_setting(draft: Draft, clause: Clause) -> None:
  """Takes the hint of "on the left side of the road" or "in the back row"."""
  phrase, link = clause.phrase, clause.link
  assert phrase is not None
  if link.preposition in ("to", "toward", "towards") and (
    draft.verb in vocabulary.TRAVELLING
  ):
    draft.add_motion(link.motion)
    return
  is_group = phrase.whole_of is not None or phrase.noun in vocabulary.GROUPS
  for side in link.sides:
    is_clear = is_group or side in ("left", "right")
    draft.add_places((side,), is_vague=not is_clear)
  for token in phrase.tokens:
    draft.add_places(token.sides, is_vague=True)


def _say(draft: Draft, clause: Clause, words: list[str]) -> None:
  """Adds words to the description, and to the action if they are one."""
  words = [word for word in words if word]
  if words in ([], ["and"]):
    return
  draft.details += words
  if clause.verb and clause.base not in vocabulary.WEARING | {"have"}:
    draft.actions += (
      words[1:] if words[0] == "and" and not draft.actions else words
    )
