"""What a sentence says about each thing that it asks for."""

import dataclasses
from typing import Literal

Side = Literal[
  "left",
  "right",
  "top",
  "bottom",
  "middle",
  "front",
  "back",
  "largest",
  "smallest",
  "tallest",
  "shortest",
]
Motion = Literal[
  "left", "right", "up", "down", "towards", "away", "moving", "still"
]
RelationKind = Literal[
  "left_of",
  "right_of",
  "above",
  "below",
  "behind",
  "in_front_of",
  "near",
  "between",
  "rides",
  "holds",
  "held_by",
  "ridden_by",
]


@dataclasses.dataclass(frozen=True)
class Colour:
  """Basic colours of a thing, or of one `part` ("shirt", "clothes") of it."""

  names: tuple[str, ...]
  part: str | None = None


@dataclasses.dataclass(frozen=True)
class Place:
  """Where a thing comes when its like are counted from `side`.

  A vague place ("big", "in the middle of the road") may not be meant as a
  comparison at all.
  """

  side: Side
  rank: int = 1
  is_vague: bool = False


@dataclasses.dataclass(frozen=True)
class Relation:
  """Reads as "this thing `kind` the `other`"."""

  kind: RelationKind
  other: "Thing"


@dataclasses.dataclass(frozen=True)
class Thing:
  """One thing, or one group of like things.

  Attributes:
    head: The singular noun with its compound: "tennis player".
    subject: The head with its adjectives: "bearded tennis player".
    description: All that a picture of the thing alone could show.
    is_person: Whether the head names a human.
    count: How many are meant; None for a plural without a number.
    colours: Its own colours and those of its clothes and parts.
    places: Its position and size among its like.
    motion: How it moves in the picture, if the sentence says.
    action: Its verb phrase, with verbs in "-ing": "shooting a bow".
    relations: How it stands to other things.
    with_own: The belongings of "a man with his bike"; never a part.
  """

  head: str
  subject: str
  description: str
  is_person: bool = False
  count: int | None = 1
  colours: tuple[Colour, ...] = ()
  places: tuple[Place, ...] = ()
  motion: Motion | None = None
  action: str | None = None
  relations: tuple[Relation, ...] = ()
  with_own: tuple["Thing", ...] = ()

  def explain(self) -> list[str]:
    """Returns short lines that tell a user how the sentence was read."""
    lines = [f"thing: {self.head}"]
    if self.description != self.head:
      lines.append(f"looks like: {self.description}")
    if self.count != 1:
      lines.append(f"how many: {self.count or 'all'}")
    for colour in self.colours:
      part = f" ({colour.part})" if colour.part else ""
      lines.append(f"colour: {' and '.join(colour.names)}{part}")
    for place in self.places:
      rank = f", number {place.rank}" if place.rank > 1 else ""
      doubt = " (a hint only)" if place.is_vague else ""
      lines.append(f"place: {place.side}{rank}{doubt}")
    if self.motion:
      lines.append(f"motion: {self.motion}")
    if self.action:
      lines.append(f"action: {self.action}")
    for relation in self.relations:
      lines.append(f"{relation.kind.replace('_', ' ')}:")
      lines.extend(f"  {line}" for line in relation.other.explain())
    lines.extend(f"with its own: {own.subject}" for own in self.with_own)
    return lines
