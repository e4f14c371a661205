"""The refiner's boxes, seen through a stand-in network that fills them."""

import json

import cv2
import jax
import numpy as np
import pytest
from flax import nnx

from rvos_jax import Prompt, RvosError, Segmenter
from rvos_jax.cli.main import main
from rvos_jax.models.refiner import Framing, RefinerConfig
from rvos_jax.models.resnet import ResNetConfig
from rvos_jax.presets import RefinerOptions
from rvos_jax.refining import BoxRefiner
from rvos_jax.training.refiner import RefinerTask, Source
from rvos_jax.variables import named_arrays, with_arrays
from tests.evaluation import scene

LEFT, RIGHT = [4, 4, 20, 20], [40, 8, 56, 24]
GREY = np.full((5, 32, 64, 3), 128, np.uint8)


class BoxFiller:
  trained_flow = None

  def __init__(self):
    self.settings, self.tunings = {}, []

  def refine(self, image, magnitude, box):
    x0, y0, x1, y1 = np.round(box).astype(int)
    logits = np.full(magnitude.shape, -1.0)
    logits[y0:y1, x0:x1] = 1
    return logits

  def fine_tuned(self, image, mask, *, steps, on_step):
    self.tunings.append((mask.sum(), steps))
    return self


@pytest.fixture(autouse=True)
def network(monkeypatch):
  filler = BoxFiller()
  monkeypatch.setattr(BoxRefiner, "load", lambda *_, **__: filler)
  return filler


def write_proposals(path, frames):
  path.parent.mkdir(exist_ok=True)
  path.write_text(json.dumps({"format_version": 1, "frames": frames}))
  return path


def both(left, right):
  return {"boxes": [LEFT, RIGHT], "scores": {"dog": [left, right]}}


@pytest.fixture
def boxes(tmp_path):
  def run(prompt, frames, video=GREY, **options):
    proposals = write_proposals(tmp_path / "boxes.json", frames)
    options = RefinerOptions(proposals=proposals, **options)
    segmenter = Segmenter(method="refiner", checkpoint="any", refiner=options)
    return segmenter.segment(video, prompt).objects[0].boxes.tolist()

  return run


def filled(box):
  mask = np.zeros(GREY.shape[1:3], bool)
  mask[box[1] : box[3], box[0] : box[2]] = True
  return mask


def test_temporal_consistency_mends_a_flicker(boxes):
  frames = [both(0.6, 0.1)] * 2 + [
    both(0.5, 0.6),
    both(0.6, 0.1),
    {"boxes": []},
  ]
  unseen = [0, 0, 0, 0]
  assert boxes("dog", frames) == [LEFT] * 4 + [unseen]
  plain = boxes("dog", frames, temporal_consistency=False)
  assert plain == [LEFT, LEFT, RIGHT, LEFT, unseen]


def test_objectness_weighs_the_votes(boxes):
  assert (
    boxes("dog", [both(0.5, 0.45) | {"objectness": [0.1, 1]}] * 5)
    == [RIGHT] * 5
  )


def test_a_mask_tunes_the_network_and_sways_the_sentence(boxes, network):
  frames = [both(0.3, 0.29)] * 5
  assert boxes("dog", frames) == [LEFT] * 5
  assert boxes(Prompt("dog", mask=filled(RIGHT)), frames) == [RIGHT] * 5
  assert network.tunings == [(256, 1000)]


def test_a_mask_alone_is_carried_by_the_flow(boxes):
  noise = np.random.default_rng(0).integers(0, 256, (32, 64, 3), np.uint8)
  texture = cv2.GaussianBlur(noise, (0, 0), 1)
  video = np.stack([np.roll(texture, 2 * i, axis=1) for i in range(5)])
  found = boxes(Prompt(frame=1, mask=filled(LEFT)), [], video)
  expected = [[4 + 2 * i, 4, 20 + 2 * i, 20] for i in range(4)]
  assert found == [[0, 0, 0, 0], *expected]


def test_the_detector_proposes_on_every_frame(tiny_owlvit):
  segmenter = Segmenter(
    method="refiner", checkpoint="any", detector=tiny_owlvit
  )
  video = np.random.default_rng(0).integers(0, 256, (12, 200, 300, 3), np.uint8)
  (found,) = segmenter.segment(video, "a dog").objects
  assert len(np.unique(found.boxes, axis=0)) > 8


def test_only_a_first_portrait_video_compiles_more(
  tiny_owlvit, monkeypatch, caplog
):
  """The paper's framing has two canvases, which serve every frame size."""
  network = RefinerConfig(
    backbone=ResNetConfig(depth=18, width=2, stages=1),
    aspp_rates=(),
    framing=Framing(canvas=(24, 16), test_zooms=(1.0,)),
  )
  task = RefinerTask(
    network=network, train_data=(Source("", ""),), num_steps=1, batch_size=1
  )
  model = nnx.eval_shape(lambda: task.build_model(nnx.Rngs(0)))
  model.eval()
  ones = {k: np.ones(x.shape, x.dtype) for k, x in named_arrays(model).items()}
  real = BoxRefiner(
    task, with_arrays(model, ones), dtype="float32", augment=True
  )
  monkeypatch.setattr(BoxRefiner, "load", lambda *_, **__: real)
  segmenter = Segmenter(
    method="refiner", checkpoint="any", detector=tiny_owlvit
  )

  def compilations(shape, prompts):
    video = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    caplog.clear()
    with jax.log_compiles():
      segmenter.segment(video, prompts)
    return caplog.text.count("Compiling")

  compilations((2, 32, 64), "a dog")
  assert compilations((1, 16, 16), "cat") == 0
  assert compilations((20, 90, 131), ["one bird " * 9, Prompt(box=LEFT)]) == 0
  assert compilations((2, 64, 32), "a dog") == 1
  assert compilations((3, 301, 150), "a cow") == 0


@pytest.mark.parametrize(
  ("frames", "message"),
  [
    ([both(1, 1)] * 4, "4 frames, not 5"),
    ([both(1, -2)] * 5, "not from 0 to 1"),
    ([{"boxes": [LEFT], "scores": {"cat": [1]}}] * 5, "lack 'dog'"),
    ([{"boxes": [LEFT], "scores": {"dog": [1, 1]}}] * 5, "one score for each"),
    ([{"boxes": [[9, 9, 4, 4]], "scores": {"dog": [1]}}] * 5, "not x0, y0"),
    ([{"boxes": [LEFT] * 1025}] * 5, "limit is 1024"),
    ([[LEFT]] * 5, "cannot use"),
  ],
)
def test_bad_proposals_are_named(boxes, frames, message):
  with pytest.raises(RvosError, match=message):
    boxes("dog", frames)


def test_clicks_are_refused(boxes):
  with pytest.raises(RvosError, match="no clicks"):
    boxes(Prompt(clicks=[(5, 5)]), [])


@pytest.mark.parametrize(
  ("prompt", "favourite", "j"),
  [
    ("sentence", 1, 0.8),
    ("sentence", 0, 0),
    ("oracle-identity", 0, 0.8),
    ("oracle-boxes", 0, 0),
    ("oracle-boxes", 1, 1),
    ("mask+sentence", 1, 0.8),
  ],
)
def test_each_oracle_mends_its_own_fault(tmp_path, prompt, favourite, j):
  """The sentence means object 2, and every proposal is two rows short."""
  frames = [
    {
      "boxes": [[5 + i, 5, 15 + i, 13], [35 + i, 15, 45 + i, 23]],
      "scores": {"a lantern": [0.9 if k == favourite else 0.1 for k in (0, 1)]},
    }
    for i in range(4)
  ]
  write_proposals(tmp_path / "boxes/pair.json", frames)
  root, out = scene.write_benchmark(tmp_path / "davis"), tmp_path / "out"
  words = [
    *(
      "evaluate",
      "davis2017",
      "--root",
      root,
      "--out",
      out,
      "--prompt",
      prompt,
    ),
    *("--videos", "pair", "--sentence-sets", "annot2_full_video"),
    *("--method", "refiner", "--checkpoint", "any"),
    *("--proposals", tmp_path / "boxes"),
  ]
  assert main(list(map(str, words))) == 0
  results = json.loads((out / "results.json").read_text())
  assert results["overall"]["j_mean"] == pytest.approx(j)
