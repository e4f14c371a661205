import numpy as np
import pytest

from rvos_jax.export.captions import set_caption
from rvos_jax.export.overlay import draw_overlay
from rvos_jax.export.palette import PALETTE
from rvos_jax.masks import Mask
from tests.export.results import box_mask, frame_result

GREY = 200


def draw(objects, height=240, width=320):
  image = np.full((height, width, 3), GREY, np.uint8)
  canvas = draw_overlay(frame_result(image, objects))
  assert (image == GREY).all()
  return canvas


def caption(sentence, number=1, height=240, width=320):
  return set_caption(sentence, number, height, width)


def test_a_mask_is_tinted_outlined_and_captioned_above():
  canvas = draw([("dog", [box_mask(100, 100, 200, 200)])])
  assert (canvas[101:199, 101:199] == (164, 100, 100)).all()
  assert (canvas[100:200, [100, 199]] == (128, 0, 0)).all()
  canvas[100:200, 100:200] = GREY
  rows, columns = np.nonzero((canvas != GREY).any(axis=-1))
  assert rows.max() == 99
  assert columns.mean() == pytest.approx(150, abs=1)
  assert canvas[rows, columns].min(axis=-1).max() > 220  # white letters


def test_unseen_objects_leave_no_trace():
  assert (draw([("dog", [Mask.empty()]), ("cat", [])]) == GREY).all()


def test_the_smaller_object_shows_on_the_larger():
  small, large = box_mask(50, 90, 70, 110), box_mask(0, 40, 200, 200)
  canvas = draw([("bag", [small]), ("man", [large])])
  assert (canvas[100, 50] == PALETTE[1]).all()


@pytest.mark.parametrize("seed", range(10))
def test_crowded_captions_all_stay_whole(seed):
  rng = np.random.default_rng(seed)
  corner = rng.choice([0, 150, 310]), rng.choice([0, 100, 230])
  objects = []
  for _ in range(6):
    x, y = rng.integers(0, 8, 2) + corner
    objects.append(
      ("word " * rng.integers(1, 12), [box_mask(x, y, x + 1, y + 1)])
    )
  canvas = draw(objects)
  for number, (sentence, _) in enumerate(objects, 1):
    background = np.count_nonzero(caption(sentence, number) == 0)
    assert (canvas == PALETTE[number]).all(axis=-1).sum() >= background


@pytest.mark.parametrize(
  ("one", "other"),
  [("café", "cafè"), ("кот", "кит"), ("كلب", "قلب"), ("כלב", "חלב")],
)
def test_letters_beyond_ascii_are_told_apart(one, other):
  assert not np.array_equal(caption(one), caption(other))


@pytest.mark.parametrize("sentence", [None, " \n", "\N{CUNEIFORM SIGN A}"])
def test_without_text_to_show_the_number_stands_in(sentence):
  np.testing.assert_array_equal(caption(sentence, 3), caption("object 3"))


def test_control_characters_and_decomposed_accents():
  np.testing.assert_array_equal(
    caption("le\tcafe\u0301\0\udcff"), caption("le café")
  )


@pytest.mark.parametrize("sentence", ["a dog", "W" * 1000, "long words " * 99])
@pytest.mark.parametrize("size", [(1, 1), (16, 16), (400, 40), (48, 64)])
def test_any_sentence_on_any_frame(sentence, size):
  height, width = size
  canvas = draw([(sentence, [box_mask(0, 0, width, height)])], height, width)
  assert (canvas[-1, -1] == PALETTE[1]).all()


def test_captions_grow_with_the_frame():
  small, large = caption("dog", 1, 540, 960), caption("dog", 1, 2160, 3840)
  np.testing.assert_allclose(np.divide(large.shape, small.shape), 4, rtol=0.1)
