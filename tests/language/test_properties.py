"""What must hold for any text."""

import subprocess
import sys

import hypothesis
import pytest
from hypothesis import strategies as st

from rvos_jax.language import read_sentence

seeded = hypothesis.settings(
  derandomize=True, deadline=None, database=None, max_examples=40
)
PIECES = (
  "the,a,his,its,'s,she,it,one,two,both,of,and,with,in,on,by,to,from,is,not,"
  "who,while,between,behind,left,right,top,back,second,bigger,big,red,dark,"
  "orange,man,dogs,horse,hand,shirt,road,group,camera,holding,rides,worn,"
  "running,facing,up,away,still,very,can,7,/,."
)
salads = st.lists(st.sampled_from(PIECES.split(",")), max_size=25).map(" ".join)


def nesting(thing):
  others = [*(r.other for r in thing.relations), *thing.with_own]
  return 1 + max(map(nesting, others), default=0)


def assert_sound(text):
  things = read_sentence(text)
  assert things
  hash(things)
  for thing in things:
    assert thing.head
    assert thing.subject.endswith(thing.head)
    assert thing.head in thing.description
    assert thing.explain()
    assert nesting(thing) <= 5


@seeded
@hypothesis.given(st.text(max_size=1000) | salads)
def test_any_text_gives_a_thing(text):
  assert_sound(text)


@pytest.mark.parametrize(
  "piece",
  ["man's ", "dog near a ", "and his dog ", "one of ", "left ", "red, ", "x"],
)
def test_long_repetition_stays_shallow(piece):
  assert_sound("the " + piece * (1000 // len(piece)))


@pytest.mark.parametrize("text", ["=1+1", "\u72d7", "\U0001f415", "?"])
def test_text_without_english_is_its_own_head(text):
  assert [thing.head for thing in read_sentence(text)] == [text]


@seeded
@hypothesis.given(
  st.sampled_from(["", "the ", "a ", "Find the ", "please segment a "]),
  st.sampled_from(["", "small ", "black and white ", "striped ", "leftmost "]),
  st.sampled_from(["duck", "bear", "golf cart", "kite surfer", "train"]),
  st.lists(
    st.sampled_from(
      [" on the left", " near a tree", " moving left", " in the water"]
    ),
    unique=True,
  ),
)
def test_head_survives_and_left_mirrors_right(start, adjectives, head, tails):
  sentence = start + adjectives + head + "".join(tails)
  (thing,) = read_sentence(sentence)
  assert thing.head == head
  assert read_sentence(sentence.upper() + "!") == (thing,)
  mirrored = read_sentence(sentence.replace("left", "right"))
  assert repr(mirrored) == repr((thing,)).replace("left", "right")


def test_no_pickle_is_loaded():
  program = """
import sys
from rvos_jax.language import read_sentence

def refuse(event, _):
  assert event != "pickle.find_class"

sys.addaudithook(refuse)
read_sentence("two zorbs kitesurfs and the blorping wugs ride a horse")
"""
  subprocess.run([sys.executable, "-c", program], check=True)
