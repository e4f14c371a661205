"""Finds where noun phrases end, which is where nouns and verbs get confused."""

import dataclasses

from rvos_jax.language import lexicon, vocabulary
from rvos_jax.language.tokens import END, Kind, Token

_DETERMINERS = (Kind.ARTICLE, Kind.OWNER)
_MODIFIERS = (Kind.COLOUR, Kind.NUMBER, Kind.ORDINAL)
_SINGULAR = ("a", "an", "one", "this", "another", "each", "every")
_QUANTITIES = vocabulary.GROUPS | vocabulary.PORTIONS | vocabulary.HEAPS
_COLOURED_THINGS = ("orange", "olive", "lime", "blonde", "blond", "brunette")
# Nouns that are more often adjectives.
_UNFINISHED = vocabulary.words("""
  adult male female elderly giant light plaid other single color colour metal
  plastic round remote middle half medium
""")
_PATHS = vocabulary.words("off through across along into onto past towards")
_LOOKAHEAD = 12


@dataclasses.dataclass
class Phrase:
  """A noun phrase up to its last noun. The noun may be missing: "in red"."""

  determiner: Token = END
  tokens: list[Token] = dataclasses.field(default_factory=list)
  owner: "Phrase | None" = None  # "the girl" of "the girl's bag"
  whole_of: "Phrase | None" = None  # "a pair" of "a pair of dogs"
  may_be_colour: bool = False  # after "in" or "is", orange is no fruit
  is_quality: bool = False  # "high" of "raised high"

  @property
  def noun(self) -> str:
    """The singular last noun, or "" if there is none."""
    last = self.tokens[-1] if self.tokens else END
    if last.kind == Kind.COLOUR:
      is_named = last.text in _COLOURED_THINGS and not self.may_be_colour
      return last.text if is_named else ""
    if last.kind != Kind.WORD or self.is_quality or _only_describes(last.text):
      return ""
    noun = lexicon.singular(last.text)
    return "" if noun in vocabulary.NAMELESS | {"colour", "color"} else noun

  @property
  def pronoun(self) -> str:
    if self.determiner.kind == Kind.PRONOUN or not self.tokens:
      is_pronoun = self.determiner.kind in (Kind.PRONOUN, Kind.OWNER)
      return self.determiner.text if is_pronoun else ""
    return ""

  @property
  def is_one(self) -> bool:
    """Whether it stands for a thing without naming it: "the red one"."""
    return self.determiner.text == "another" or any(
      lexicon.singular(token.text) in vocabulary.NAMELESS
      for token in self.tokens
    )

  @property
  def refers_back(self) -> bool:
    """Whether this is "he" or "it", which names nothing new."""
    return bool(self.pronoun) and not self.pronoun.endswith(
      ("one", "body", "ever")
    )

  @property
  def text(self) -> str:
    """The words as typed, but for positions and possessors."""
    shown = [t for t in self.tokens if t.kind not in (Kind.PLACE, Kind.ORDINAL)]
    words = [self.determiner.text, *(token.text for token in shown)]
    return " ".join(word for word in words if word not in ("", ","))


class Stream:
  """Tokens that are read from left to right."""

  def __init__(self, tokens: list[Token]):
    self._tokens = tokens
    self.position = 0

  def peek(self, offset: int = 0) -> Token:
    index = self.position + offset
    return self._tokens[index] if 0 <= index < len(self._tokens) else END

  @property
  def last(self) -> Token:
    return self._tokens[-1]

  def take(self) -> Token:
    self.position += 1
    return self.peek(-1)


def read_phrase(stream: Stream) -> Phrase | None:
  """Takes the noun phrase at the front of `stream`, if there is one."""
  is_first = stream.peek(-1) is END
  phrase = _read_simple(stream)
  # "Right half of sandwich" is a part, while "right of the man" is a relation.
  is_part = stream.peek().text not in ("left of", "right of")
  if not phrase and is_first and is_part and _is_partitive(Phrase(), stream):
    phrase = Phrase()
  while phrase and (token := stream.peek()) is not END:
    if token.kind == Kind.GENITIVE and _starts_possession(stream):
      stream.take()
      owner, phrase = phrase, _read_simple(stream) or Phrase()
      phrase.owner = owner
    elif (
      token.text == "of"
      and phrase.noun in vocabulary.BODY_PARTS
      and not is_first
    ):  # "in the hands of a man"
      stream.take()
      phrase.owner = _read_simple(stream)
    elif _is_partitive(phrase, stream):
      stream.take()
      if token.sides:  # "the left of the two dogs"
        phrase.tokens.append(dataclasses.replace(token, kind=Kind.PLACE))
      part, phrase = phrase, _read_simple(stream) or Phrase()
      phrase.whole_of = part.whole_of or part
    else:
      break
  return phrase


def _starts_possession(stream: Stream) -> bool:
  """Tells "the man's left hand" from "the man's running"."""
  following = stream.peek(1)
  is_side = following.kind == Kind.PLACE and not following.preposition
  return is_side or following.kind in _MODIFIERS or _starts_name(stream, 1)


def _is_partitive(phrase: Phrase, stream: Stream) -> bool:
  token = stream.peek()
  if token.kind != Kind.LINK or phrase.pronoun or stream.peek(1) is END:
    return False
  if token.text == "of":
    return not phrase.noun or phrase.noun in _QUANTITIES
  return bool(token.sides) and not token.preposition and not phrase.tokens


def _read_simple(stream: Stream) -> Phrase | None:
  before = stream.peek(-1)
  phrase = Phrase(
    may_be_colour=before.kind == Kind.BE
    or before.text in ("in", "wearing")
    or lexicon.is_person(before.text)
  )
  if stream.peek().kind == Kind.PRONOUN:
    return Phrase(stream.take())
  while stream.peek().kind in _DETERMINERS or (
    stream.peek().text == "that" and before.kind in (Kind.END, Kind.LINK)
  ):
    phrase.determiner = stream.take()
  while _continues(phrase, stream, before):
    phrase.tokens.append(stream.take())
  return phrase if phrase.tokens or phrase.determiner is not END else None


def _continues(phrase: Phrase, stream: Stream, before: Token) -> bool:
  token = stream.peek()
  last = phrase.tokens[-1] if phrase.tokens else END
  if token.kind in (Kind.AND, Kind.COMMA):
    return _joins_adjectives(stream, last)
  if _is_name(last) or (last.text == "one" and len(phrase.tokens) > 1):
    return _extends_name(phrase, stream)
  if token.kind in _MODIFIERS:
    return True
  is_open = (
    phrase.determiner is not END or last is not END or before.kind == Kind.END
  )
  if token.preposition == "from" and token.kind == Kind.PLACE:
    # "The second from the left man".
    is_verb = lexicon.verb(stream.peek(1).text) in vocabulary.COMMON_VERBS
    return last.kind == Kind.ORDINAL and _starts_name(stream, 1) and not is_verb
  if token.kind == Kind.PLACE:
    return not token.preposition and (
      _starts_name(stream, 1) or (is_open and last.kind != Kind.COLOUR)
    )
  if token.kind == Kind.HEADING:  # "the stationary car"
    return is_open and last.text != "one" and _starts_name(stream, 1)
  if token.kind != Kind.WORD:
    return False
  word = token.text
  if lexicon.is_gerund(word) or lexicon.is_past(word):
    return _is_participle_in_phrase(phrase, stream, before)
  if last.text == "one" or (
    last.kind == Kind.WORD and last.text in _UNFINISHED
  ):
    return not _is_verb(phrase, stream)
  # "Man in black walks", but "in black skates" and "a black fly".
  if last.kind == Kind.COLOUR and before.text in ("in", "wearing"):
    return lexicon.is_attribute(word) or not _is_verb(phrase, stream)
  return True


def _is_participle_in_phrase(
  phrase: Phrase, stream: Stream, before: Token
) -> bool:
  """Tells "the white running dog" from "the man in white running"."""
  word, following = stream.peek().text, stream.peek(1).text
  last = phrase.tokens[-1] if phrase.tokens else END
  if word in vocabulary.SELDOM_VERBS or word in ("colored", "coloured"):
    return stream.peek(1).kind not in _DETERMINERS
  if not _starts_name(stream, 1, may_be_verb=False):
    has_article = last is END and phrase.determiner.kind == Kind.ARTICLE
    has_article &= phrase.determiner.text != "another"
    is_noun = lexicon.can_be_noun(word) and (has_article or before is END)
    return (has_article and following == "one") or (
      is_noun and lexicon.verb(word) not in vocabulary.COMMON_VERBS
    )
  if last.text == "one" or lexicon.is_person(last.text):
    return lexicon.is_person(following)
  if last.kind == Kind.COLOUR and before is not END:
    is_worn = lexicon.is_attribute(following) or lexicon.is_past(word)
    return lexicon.verb(word) not in vocabulary.HOLDING and (
      is_worn or phrase.determiner is not END
    )
  if last is END and phrase.determiner is END:
    return lexicon.verb(word) not in vocabulary.WEARING | {"hold"}
  return True


def _extends_name(phrase: Phrase, stream: Stream) -> bool:
  """Whether the next word joins the nouns so far in a compound."""
  token, last = stream.peek(), phrase.tokens[-1].text
  if lexicon.singular(last) in vocabulary.PLAIN_PEOPLE:
    return not lexicon.is_plural(last) and (
      lexicon.is_person(token.text)
      or (  # "woman tennis player"
        token.text in vocabulary.ACTIVITIES
        and lexicon.is_person(stream.peek(1).text)
      )
    )
  if token.kind == Kind.COLOUR:  # "baby brown bear", "sky blue car"
    following = stream.peek(1).text
    may_qualify = last in ("baby", "sky", "neon", "toy") or (
      lexicon.can_be_adjective(last)
      or not lexicon.is_known(last)
      or following in vocabulary.ANIMALS
    )
    return (
      may_qualify
      and _starts_name(stream, 1)
      and (last != "baby" or not lexicon.is_attribute(following))
    )
  if token.kind != Kind.WORD or last == "one" or _is_verb(phrase, stream):
    return False
  if token.text in vocabulary.SHADES - {"light"}:
    return False
  if lexicon.is_person(token.text) and _lacks_last_object(stream):
    return False  # "chair | woman is sitting on"
  if lexicon.can_be_adjective(last) and _starts_name(stream, 1):
    return True  # "great big dog"
  return not _only_describes(token.text)


def _lacks_last_object(stream: Stream) -> bool:
  last = stream.last.text
  return stream.peek(1).kind == Kind.BE and last in (
    *("on", "in", "holding", "riding", "carrying", "wearing"),
  )


def _is_verb(phrase: Phrase, stream: Stream) -> bool:
  """Whether the next word, which follows a noun, is a verb."""
  word, last = stream.peek().text, phrase.tokens[-1].text
  following = stream.peek(1)
  base = lexicon.verb(word)
  if base is None:
    return False
  if following.kind in _DETERMINERS and not _starts_relative_clause(stream):
    return True
  if word in vocabulary.SELDOM_VERBS:
    is_moving = following.kind in (Kind.HEADING, Kind.LINK) and (
      word in ("fly", "stand", "slide", "swing", "crossing")
    )
    return is_moving or lexicon.is_person(last)
  if lexicon.is_gerund(word) or lexicon.is_past(word):
    return True
  if word != base and (
    following.kind == Kind.HEADING
    or following.text in _PATHS
    or (following.text == "at" and lexicon.is_animate(last))
  ):
    return True  # "backs up", "shoots past", "paws at"
  if (
    following.kind == Kind.BE or lexicon.is_attribute(word) or word == "sports"
  ):
    return False
  if not lexicon.can_be_noun(word) and (
    word != base or lexicon.is_animate(last)
  ):
    return True
  if base in vocabulary.COMMON_VERBS:
    return word != base or not _is_compound_noun(stream)
  if word == base:  # "dogs bark", but "sports car"
    return lexicon.is_plural(last) and lexicon.is_animate(last)
  if phrase.tokens[0].kind == Kind.NUMBER and phrase.tokens[0].text != "one":
    return False
  return (
    phrase.determiner.text in _SINGULAR
    or (lexicon.is_animate(last) and last not in ("baby", "adult", "police"))
    or (_starts_name(stream, 1, may_be_verb=False) and stream.peek(-2) is END)
  )


def _is_compound_noun(stream: Stream) -> bool:
  """Tells "the ski lift moving up" from "the dog run"."""
  following = stream.peek(1).text
  return lexicon.is_gerund(following) or lexicon.is_person(following)


def _starts_relative_clause(stream: Stream) -> bool:
  """Finds "the man in red is holding" after the next word."""
  for offset in range(2, _LOOKAHEAD):
    token = stream.peek(offset)
    if token.kind == Kind.BE:
      return True
    if token.kind in (Kind.AND, Kind.WHO, Kind.WHILE, Kind.COMMA, Kind.END):
      break
    is_last = stream.peek(offset + 1) is END
    if offset > 2 and is_last and token.text in ("holds", "rides", "wears"):
      return True
  return False


def _joins_adjectives(stream: Stream, last: Token) -> bool:
  """Tells "blue and white bus" from "man in blue and woman in white"."""
  offset = 2 if stream.peek(1).kind == Kind.AND else 1
  following = stream.peek(offset)
  if last.kind == Kind.COMMA:
    return True
  if last.kind == Kind.COLOUR and following.kind == Kind.COLOUR:
    return True
  return (last.kind == Kind.COLOUR or _only_describes(last.text)) and (
    following.kind == Kind.COLOUR or _only_describes(following.text)
  )


def _only_describes(word: str) -> bool:
  """Whether `word` is an adjective, and hardly ever the name of a thing."""
  if word in vocabulary.SIZES or word in vocabulary.SHADES - {"light"}:
    return word != "giant"
  return word in ("young", "old", "long", "fat", "fast") or (
    bool(word)
    and not lexicon.can_be_noun(word)
    and not _is_bare_verb(word)
    and word != "remote"
  )


def _is_bare_verb(word: str) -> bool:
  """The dictionary lacks the noun sense of a few: "a pram", "two skis"."""
  return (
    lexicon.verb(word) is not None
    and not lexicon.can_be_adjective(word)
    and not lexicon.is_gerund(word)
    and not lexicon.is_past(word)
  )


def _is_name(token: Token) -> bool:
  """Whether a phrase is complete when it has reached `token`."""
  word = token.text
  if token.kind != Kind.WORD or _only_describes(word):
    return False
  if lexicon.is_gerund(word) or lexicon.is_past(word):
    return word in vocabulary.SELDOM_VERBS
  return word not in _UNFINISHED


def _starts_name(
  stream: Stream, offset: int, *, may_be_verb: bool = True
) -> bool:
  """Whether adjectives or a noun stand at `offset`."""
  token = stream.peek(offset)
  if token.kind != Kind.WORD:
    return token.kind == Kind.COLOUR or token.text == "one"
  if lexicon.is_gerund(token.text):
    return token.text in vocabulary.SELDOM_VERBS or (
      may_be_verb
      and _starts_name(stream, offset + 1, may_be_verb=False)
      and stream.peek(-1).kind not in (Kind.WORD, Kind.COLOUR)
    )
  return token.text != "fast"
