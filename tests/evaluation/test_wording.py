import pytest

from rvos_jax.evaluation import wording


@pytest.mark.parametrize(
  ("sentence", "length", "spatial", "verb", "coco"),
  [
    ("A red-haired boy's kite!", "medium", False, False, True),
    ("three horses", "short", False, False, True),
    ("the right-most goldfish", "short", True, False, False),
    ("a goat at the top", "medium", True, False, False),
    ("a lady in a green top", "medium", False, False, True),
    ("a rope which the cowboy holds up", "long", False, True, False),
    ("a sword held by a man", "medium", False, True, False),
    ("a lion chasing zebras", "medium", False, True, False),
    ("a galloping horse", "short", False, True, True),
    ("the cat's ring", "short", False, False, False),
    ("an orange tent", "short", False, False, False),
    ("a ripe orange on a plate", "medium", False, False, True),
    ("stop sign", "short", False, False, True),
  ],
)
def test_groups(sentence, length, spatial, verb, coco):
  assert wording.length_group(sentence) == length
  assert wording.is_spatial(sentence) == spatial
  assert wording.has_verb(sentence) == verb
  assert wording.names_coco_class(sentence) == coco
