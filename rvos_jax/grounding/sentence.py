"""Finds what an English sentence is about, from its function words.

A detector given "man shooting a bow" likes the bow, so boxes are scored
against the subject ("man") as well.
"""

import dataclasses
import re
import unicodedata


def _words(text: str) -> frozenset[str]:
  return frozenset(text.split())


_ARTICLES = _words("a an the this that these those his her its their my our")
# Words that cannot end a noun phrase, so that what follows still belongs to it.
_MODIFIERS = _ARTICLES | _words("""
  one two three four five first second third last left right front middle
  big bigger biggest large larger largest small smaller smallest little tiny
  tall short long old young fat thin dark light bright pale black white grey
  gray red orange yellow green blue purple pink brown golden silver beige blond
  maroon navy teal turquoise cream tan violet gold blonde male female adult
  elderly huge giant fast slow very cute fluffy furry hairy wooden metal
""")
_LINKS = _words("""
  about above across against ahead along alongside among around at atop away
  behind below beneath beside between by close closer closest down facing far
  farthest from further furthest in inside into near nearer nearest next of off
  on onto out outside over past through to toward towards under underneath up
  with within without and or but as that when where which while who whose am
  are is was were has have had does can will being just held worn ridden driven
""")
# Nouns that never qualify a later one: in "man rides", the subject has ended.
_PEOPLE = _words("man men woman women person people boy girl guy lady child")
# "A group of people" is about the people.
_QUANTITIES = _words("one pair couple group herd flock bunch piece kind")
_COMMAND = re.compile(
  r"^(please )?((there|this|that|it) (is|are) |"
  r"(segment|find|select|track|follow|mask|show)( me| out)? "
  r"(?=(the|an?|this|that) ))?"
)
# Nouns that look like participles.
_THINGS = _words("building painting ceiling railing clothing string duckling")
_PARTICIPLE = re.compile(r"[\w-]*[aeiouy]\w*(ing|[^e]ed)")


@dataclasses.dataclass(frozen=True)
class Reading:
  """A sentence at three levels of detail."""

  whole: str  # "the tall man riding a horse"
  subject: str  # "the tall man"
  head: str  # "man"


def read_sentence(sentence: str) -> Reading:
  text = unicodedata.normalize("NFKC", sentence).lower()
  text = " ".join(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
  text = text.strip(" .!?\"'\u201c\u201d") or text
  whole = _COMMAND.sub("", text)
  words = re.findall(r"\w+(?:['-]\w+)*|[,;(]", whole)
  subject = [word for word in words[: _subject_end(words)] if word[0].isalnum()]
  if not subject:
    return Reading(whole, whole, whole)
  return Reading(whole, " ".join(subject), subject[-1])


def _subject_end(words: list[str]) -> int:
  for index in range(1, len(words)):
    previous, word = words[index - 1 : index + 1]
    following = words[index + 1] if index + 1 < len(words) else ""
    if previous in _PEOPLE:
      return index
    is_open = (
      previous in _MODIFIERS | _LINKS
      or previous.endswith("'s")
      or re.search(r"[aeiouy]\w*[^e]ed$", previous) is not None
      or not previous[0].isalnum()
    )
    if word in ("and", "or", ","):
      ends = not is_open  # "the blue and white bus" goes on
    elif word in _LINKS:
      ends = previous not in _ARTICLES and not (
        word == "of" and previous in _QUANTITIES
      )
    else:
      is_verb = (
        (_PARTICIPLE.fullmatch(word) is not None and word not in _THINGS)
        or following in _ARTICLES - {"that"}
        or (
          words[0] in ("a", "an") and re.search(r"[^isu']s$", word) is not None
        )
      )
      starts_clause = word in _ARTICLES or not word[0].isalnum()
      ends = not is_open and (is_verb or starts_clause)
    if ends:
      return index
  return len(words)
