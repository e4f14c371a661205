import pytest

from rvos_jax.grounding.sentence import Reading, read_sentence


@pytest.mark.parametrize(
  ("sentence", "subject"),
  [
    ("dog", "dog"),
    ("the man in the red shirt", "the man"),
    ("archer drawing bow", "archer"),
    ("a green racing car overtaking", "a green racing car"),
    ("the black and white cow near the gate", "the black and white cow"),
    ("a big, hairy goat", "a big hairy goat"),
    ("the pony and its rider", "the pony"),
    ("the bag carried by the girl", "the bag"),
    ("the cup the waiter brings", "the cup"),
    ("the girl's kite", "the girl's kite"),
    ("woman plays piano", "woman"),
    ("the cat chases a moth", "the cat"),
    ("a horse gallops", "a horse"),
    ("a school bus", "a school bus"),
    ("the left swing", "the left swing"),
    ("a group of cyclists on a hill", "a group of cyclists"),
    ("the lamb, lying down", "the lamb"),
    ("a male tennis player", "a male tennis player"),
    ("a very fast moving car", "a very fast moving car"),
    ("the silver-colored racing car", "the silver-colored racing car"),
    ("the brick building behind them", "the brick building"),
    ("track runner", "track runner"),
  ],
)
def test_the_subject_is_the_leading_noun_phrase(sentence, subject):
  assert read_sentence(sentence) == Reading(
    sentence, subject, subject.split()[-1]
  )


@pytest.mark.parametrize(
  "typed",
  [
    "The girl's dog.",
    "  THE  GIRL\u2019S\tDOG!\n",
    '"the girl\'s dog"',
    "This is the girl's dog",
    "Please segment the girl's dog",
  ],
)
def test_ways_of_typing_read_the_same(typed):
  assert read_sentence(typed) == read_sentence("the girl's dog")


@pytest.mark.parametrize(
  "text", ["...", "=1+1", "<b>dog</b>", "白い犬", "🐕", ", ("]
)
def test_any_text_gives_three_queries(text):
  reading = read_sentence(text)
  assert reading.whole and reading.subject and reading.head
