"""Reads the colours of one noun phrase."""

import itertools

from rvos_jax.language import lexicon, vocabulary
from rvos_jax.language.things import Colour
from rvos_jax.language.tokens import END, Kind, Token

_HAIR_COLOURS = ("blond", "blonde", "brunette", "ginger")
_SKIN_COLOURS = ("black", "white", "brown", "dark", "tan")
# A colour that only narrows the next one: "navy blue", "golden brown".
_BASIC = {*vocabulary.COLOURS.values(), "gray"}


def read_colours(tokens: list[Token], *, part: str | None) -> list[Colour]:
  """Gives each run of colours to the garment after it, or else to `part`."""
  colours = []
  names: dict[str, None] = {}
  is_person = bool(tokens) and lexicon.is_person(tokens[-1].text)
  for token, following in itertools.pairwise([*tokens, END]):
    if is_person and token.text in _HAIR_COLOURS:
      colours.append(Colour((vocabulary.COLOURS[token.text],), "hair"))
    elif token.text in _SKIN_COLOURS and lexicon.is_person(following.text):
      continue  # "a white man" may be dressed in any colour
    elif name := _name(token, following):
      names[name] = None
    elif names and following is not END:
      worn = _part(token.text)
      if worn and (is_person or token.text.endswith("ed")):
        colours.append(Colour(tuple(names), worn))
        names = {}
  return [*colours, Colour(tuple(names), part)] if names else colours


def _name(token: Token, following: Token) -> str | None:
  if following.kind == Kind.COLOUR and token.text not in _BASIC:
    return None
  if token.text in ("dark", "darker", "darkest"):
    return "black"
  if token.text in ("lighter", "lightest") and following is not END:
    return "white"
  if token.text == "light" and following.text.startswith("colo"):
    return "white"
  return vocabulary.COLOURS.get(token.text)


def _part(word: str) -> str | None:
  """The part that the colours before `word` belong to, if it names one."""
  if word in ("striped", "spotted", "dotted", "patterned", "plaid", "denim"):
    return None
  if word == "dressed":
    return "clothes"
  return lexicon.part_named(word)
