import numpy as np
import pytest

from rvos_jax.models.refiner import Framing
from rvos_jax.models.refiner.views import Window

WHOLE_FRAME = Framing(canvas=(96, 64))
AROUND_BOX = Framing(canvas=(60, 60), context=0.25)


def blank(width, height):
  image = np.zeros((height, width, 3), np.uint8)
  return image, image[..., 0].copy()


def test_a_frame_that_fits_is_shown_as_it_is():
  pixels = np.random.default_rng(0).integers(0, 256, (50, 70, 4), np.uint8)
  box = np.array([10.2, 4.8, 30, 20])
  view = Window.around(box, np.array([70, 50]), WHOLE_FRAME).whole(1)
  expected = np.full((64, 96, 5), (124, 116, 104, 0, 0))
  expected[:50, :70, :4] = pixels
  expected[5:20, 10:30, 4] = 255
  inputs = view.inputs(pixels[..., :3], pixels[..., 3], box)
  np.testing.assert_array_equal(inputs, expected)


def test_a_box_fills_the_middle_of_its_window():
  box = np.array([100, 40, 180, 60])
  view = Window.around(box, np.array([300, 100]), AROUND_BOX).whole(1)
  assert view.frame_region == np.s_[35:65, 80:200]
  inside = view.inputs(*blank(300, 100), box)[..., 4] > 127
  np.testing.assert_array_equal(inside, np.pad(np.ones((40, 40)), 10))


def test_shrinking_one_axis_averages_it():
  image, stripes = blank(900, 40)
  stripes[:, ::9] = 252
  box = np.array([270, 10, 630, 30])
  view = Window.around(box, np.array([900, 40]), AROUND_BOX).whole(1)
  assert (view.inputs(image, stripes, box)[..., 3] == 28).all()


@pytest.mark.parametrize("framing", [WHOLE_FRAME, AROUND_BOX])
def test_any_frame_and_box_give_fixed_shapes_and_map_back(framing):
  rng, shapes = np.random.default_rng(0), set()
  for _ in range(100):
    size = np.exp(rng.uniform(np.log(16), np.log(1500), 2)).astype(int)
    box = np.sort(rng.uniform(-0.3, 1.3, (2, 2)) * size, axis=0).ravel()
    window = Window.around(box, size, framing)
    view = window.whole(1.25)
    assert view.frame_region == window.whole(0.5).frame_region
    shapes.add(view.inputs(*blank(*size), box).shape)
    rows, columns = np.indices(size[::-1], sparse=True)
    ramp = (120 * rows / size[1] + 120 * columns / size[0]).astype(np.uint8)
    restored = view.restore(view.cut(ramp).astype(np.float32))
    assert abs(restored - ramp[view.frame_region]).mean() < 1 + 60 / min(
      ramp[view.frame_region].shape + view.cut(ramp)[view.canvas_region].shape
    )
    crop = window.crop(rng.uniform(0.5, 2), 33, rng.random(2))
    assert crop.inputs(*blank(*size), box).shape == (33, 33, 5)
  expected = {(75, 75, 5)} if framing.context else {(80, 120, 5), (120, 80, 5)}
  assert shapes == expected
