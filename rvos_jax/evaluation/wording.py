"""Sorts sentences into the groups of Khoreva et al.'s table 2, by word lists.

The lists stand apart from the way that any method reads a sentence, so that the
groups stay the same when a method changes.
"""

import itertools
import re


def _words(text: str) -> frozenset[str]:
  return frozenset(text.split())


_SPATIAL = _words("""
  left right leftmost rightmost middle centre center front behind background
  foreground bottom topmost above below under beneath beside between near
  nearest nearer closest closer farthest furthest farther further far next
  upper lower corner first second third fourth fifth last
""")
# As in "a black top", these name a place only after "the".
_SPATIAL_AFTER_THE = _words("top back")
_VERBS = _words("""
  is are was were has have does do wears holds rides walks runs
  stands sits moves jumps plays carries goes flies swims turns eats looks drives
  falls comes pushes pulls throws climbs rolls lies held worn ridden driven
  thrown sat stood carried used dressed parked pushed pulled seated lifted
  raised tied attached covered
""")
_NOT_VERBS = _words("""
  thing something anything ring king wing swing string spring sling building
  ceiling clothing duckling railing awning morning evening during sibling
  legging earring icing wedding
""")
_ENDS_SUBJECT = _words("""
  in on at with of to from by for near next behind under over above below beside
  between among inside that who which whose
""")
_COCO = _words("""
  person bicycle car motorcycle airplane bus train truck boat hydrant bench bird
  cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella handbag
  tie suitcase frisbee ski snowboard ball kite bat skateboard surfboard racket
  bottle cup fork knife spoon bowl banana apple sandwich broccoli carrot pizza
  donut cake chair couch bed table toilet tv laptop mouse remote keyboard phone
  microwave oven toaster sink refrigerator book clock vase scissors toothbrush
""")
_COCO_SYNONYMS = _words("""
  man men woman women boy girl guy lady ladies child children kid baby toddler
  people adult human rider biker cyclist motorcyclist dancer breakdancer runner
  player skater skateboarder skier snowboarder surfer driver jockey bike bmx
  motorbike scooter plane aeroplane jet van suv jeep sedan taxi lorry tram ship
  sailboat swan duck goose hen chicken flamingo parrot eagle owl penguin pigeon
  kitten puppy pony lamb bull calf panda rucksack racquet sofa cellphone
  smartphone television fridge
""")
_COCO_PHRASES = re.compile(
  r"traffic light|stop sign|parking meter|baseball glove|wine glass"
  r"|potted plant|hair dr[iy]er|oranges?$"
)


def _split(sentence: str) -> list[str]:
  return re.findall(r"\w+(?:['\u2019-]\w+)*", sentence.lower())


def length_group(sentence: str) -> str:
  count = len(_split(sentence))
  return "short" if count < 4 else "medium" if count <= 6 else "long"


def is_spatial(sentence: str) -> bool:
  words = _split(sentence.replace("-", " "))
  return any(
    word in _SPATIAL or (before == "the" and word in _SPATIAL_AFTER_THE)
    for before, word in itertools.pairwise(["", *words])
  )


def has_verb(sentence: str) -> bool:
  return any(map(_is_verb, _split(sentence)))


def names_coco_class(text: str) -> bool:
  """Whether a category, or a sentence's subject, is one of COCO's classes."""
  subject: list[str] = []
  for before, word in itertools.pairwise(["a", *_split(text)]):
    # After an article, a participle describes the subject: "a running dog".
    follows_noun = before not in ("a", "an", "the")
    if follows_noun and (word in _ENDS_SUBJECT or _is_verb(word)):
      break
    subject.append(word)
  singulars = {re.sub("s$", "", word) for word in subject}
  return bool(
    (_COCO | _COCO_SYNONYMS) & {*subject, *singulars}
    or _COCO_PHRASES.search(" ".join(subject))
  )


def _is_verb(word: str) -> bool:
  return word in _VERBS or (word.endswith("ing") and word not in _NOT_VERBS)
