"""Streaming, on a checkpoint of `fusion_tiny` with random weights."""

import collections
import dataclasses
import json

import cv2
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx
from scipy.special import expit

from rvos_jax import Prompt, RvosError, Segmenter
from rvos_jax.cli.main import main
from rvos_jax.flow import Dis
from rvos_jax.masks import Mask
from rvos_jax.methods import fusion
from rvos_jax.models.fusion import Inputs
from rvos_jax.models.fusion.letterbox import Letterbox
from rvos_jax.presets import FusionOptions, RefinerOptions
from rvos_jax.prompts import Oracle
from rvos_jax.training.config import load_task
from rvos_jax.training.fusion import TrainedFusion
from rvos_jax.training.fusion.augmentation import Scene, make_example
from rvos_jax.training.fusion.settings import UNCHANGED
from rvos_jax.training.step import TrainState
from rvos_jax.training.workdir import Workdir
from rvos_jax.variables import named_arrays
from rvos_jax.video import open_video
from tests import benchmark_fixtures as fixtures

SENTENCES = ["the dog", "a man who runs to the left"]
PROGRAMS = ("_encode_sentence", "_encode_frame", "_predict")


def save_checkpoint(folder, flow, **network):
  task = load_task("fusion_tiny", {})
  network = dataclasses.replace(task.network, **network)
  task = dataclasses.replace(task, network=network, flow=flow)
  rng = np.random.default_rng(0)

  def draw(name, shape):
    if name.endswith((".var", ".scale")):
      return rng.uniform(0.8, 1.2, shape)
    inputs = np.prod(shape[:-1]) if name.endswith(".kernel") else 25
    return rng.normal(0, inputs**-0.5, shape)

  model = nnx.eval_shape(lambda: task.build_model(nnx.Rngs(0)))
  weights = {
    name: draw(name, array.shape).astype(np.float32)
    for name, array in named_arrays(model).items()
  }
  with Workdir(folder, task).saving() as save:
    save(1, TrainState(np.ones(1, np.int32), weights, {}))
  return folder


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
  return save_checkpoint(tmp_path_factory.mktemp("fusion"), Dis().settings)


def load(checkpoint, **options):
  return Segmenter(
    method="fusion",
    checkpoint=checkpoint,
    fusion=FusionOptions(**options),
    dtype="float32",
  )


@pytest.fixture(scope="module")
def segmenter(checkpoint):
  return load(checkpoint)


def clip(length, height=64, width=80):
  """A pan that changes direction, so that each frame has its own flow."""
  rng = np.random.default_rng(0)
  cells = rng.integers(0, 256, (20, 20, 3), np.uint8)
  scene = cv2.resize(cells, (160, 160), interpolation=cv2.INTER_CUBIC)
  corners = rng.integers(0, 6, (length, 2))
  return np.stack([scene[y:, x:][:height, :width] for y, x in corners])


@pytest.fixture
def logits_of(monkeypatch):
  """Returns the logits behind a result: [frames, sentences, height, width]."""
  seen, from_logits = [], Mask.from_logits
  monkeypatch.setattr(
    Mask, "from_logits", lambda x: seen.append(x) or from_logits(x)
  )

  def run(segmenter, frames, sentences):
    seen.clear()
    masks = segmenter.segment(frames, sentences).masks
    logits = np.reshape(seen, masks.shape)
    np.testing.assert_array_equal(masks, logits > 0)
    return logits

  return run


def test_streaming_equals_the_plain_call_on_training_examples(
  checkpoint, segmenter, logits_of
):
  trained = TrainedFusion.load(checkpoint, dtype=jnp.float32)
  plain = jax.jit(lambda model, inputs: model(inputs)[0][0])
  letterbox = Letterbox(64, 80, trained.model.config.size)

  def expected(frames, flows):
    scene = Scene(frames, flows, SENTENCES[1], np.zeros((64, 80), bool))
    *inputs, _ = make_example(
      scene,
      letterbox.size,
      trained.tokenize,
      UNCHANGED,
      np.random.default_rng(0),
    )
    logits = plain(trained.model, Inputs(*(x[None] for x in inputs)))
    return letterbox.restore(np.asarray(logits))

  frames = clip(4)
  flows = [pair.forward for pair in Dis().flows(open_video(frames))]
  flows = np.stack([*flows, flows[-1]])
  found = logits_of(segmenter, frames, SENTENCES)[:, 1]
  for index, window in enumerate([[0, 0, 1], [0, 1, 2], [1, 2, 3], [2, 3, 3]]):
    np.testing.assert_allclose(
      found[index], expected(frames[window], flows[window]), atol=1e-5
    )
  # The comparison is fine enough to notice a wrong neighbour.
  wrong = expected(frames[[1, 1, 2]], flows[[1, 1, 2]])
  assert abs(found[1] - wrong).max() > 1e-4

  ((still,),) = logits_of(segmenter, frames[:1], SENTENCES[1:])
  at_rest = expected(frames[[0, 0, 0]], np.zeros_like(flows[:3]))
  np.testing.assert_allclose(still, at_rest, atol=1e-5)


def test_a_sentence_does_not_depend_on_the_others(segmenter, logits_of):
  both = logits_of(segmenter, clip(3), SENTENCES)
  alone = logits_of(segmenter, clip(3), SENTENCES[1:])
  np.testing.assert_array_equal(both[:, 1:], alone)
  assert abs(both[:, 0] - both[:, 1]).max() > 1e-3


def test_frames_are_encoded_once_and_only_a_few_ahead(segmenter, monkeypatch):
  calls = collections.Counter()

  def count(name):
    program = getattr(fusion, name)
    monkeypatch.setattr(
      fusion, name, lambda *args: calls.update([name]) or program(*args)
    )

  for name in PROGRAMS:
    count(name)
  for frame in segmenter.stream(clip(12), SENTENCES):
    assert calls["_encode_frame"] <= frame.index + 5
  assert [calls[name] for name in PROGRAMS] == [2, 12, 24]


def test_new_sizes_lengths_and_sentences_compile_nothing(segmenter, caplog):
  segmenter.segment(clip(2), "it")
  with jax.log_compiles():
    segmenter.segment(clip(1, 16, 16), "cat")
    segmenter.segment(clip(20, 90, 31), [*SENTENCES, "word " * 100])
    assert "Compiling" not in caplog.text
    jax.jit(lambda x: x + 1)(0)
    assert "Compiling" in caplog.text


def test_only_the_papers_threshold_finds_what_is_not_there(
  checkpoint, segmenter, monkeypatch
):
  ramp = np.linspace(-6, -0.1, 48 * 48, dtype=np.float32).reshape(48, 48)
  monkeypatch.setattr(fusion, "_predict", lambda *_: ramp)
  frames = clip(2, 48, 48)
  result = segmenter.segment(frames, "a giraffe")
  assert not result.masks.any()
  assert not result.objects[0].found
  assert result.objects[0].score == pytest.approx(expit(-0.1))
  papers = load(checkpoint, half_of_maximum=True)
  assert papers.settings != segmenter.settings
  np.testing.assert_array_equal(
    papers.segment(frames, "a giraffe").masks[0, 0],
    expit(ramp) > expit(ramp).max() / 2,
  )


@pytest.mark.parametrize(
  "marks",
  [
    {"box": [1, 1, 9, 9]},
    {"clicks": [(5, 5)]},
    {"mask": np.ones((64, 80), bool)},
    {"oracle": Oracle("identity", np.zeros((2, 1, 4)))},
  ],
)
def test_marks_are_refused_at_once(segmenter, marks):
  with pytest.raises(RvosError, match="takes sentences only"):
    segmenter.stream(clip(2), Prompt("the dog", **marks))


@pytest.mark.parametrize(
  ("options", "message"),
  [
    ({"checkpoint": None}, "needs a checkpoint"),
    ({"preset": "exact"}, "a preset needs the method 'tracker'"),
    ({"detector": "mine"}, "a detector needs"),
    ({"refiner": RefinerOptions(augment=False)}, "needs the method 'refiner'"),
    (
      {"method": "refiner", "fusion": FusionOptions(half_of_maximum=True)},
      "needs the method 'fusion'",
    ),
  ],
)
def test_another_methods_options_are_refused(options, message):
  with pytest.raises(RvosError, match=message):
    Segmenter(**{"method": "fusion", "checkpoint": "any"} | options)


def test_the_flow_of_training_is_required(tmp_path):
  flow = {"estimator": "raft", "file": f"{tmp_path}/a.pth", "sha256": "0"}
  checkpoint = save_checkpoint(tmp_path, flow)
  with pytest.raises(RvosError, match=r"trained with RAFT from .*a\.pth"):
    load(checkpoint)


def test_evaluate_runs_without_the_hub(checkpoint, tmp_path, monkeypatch):
  monkeypatch.delattr("rvos_jax.hub.find_model")
  fixtures.write_jhmdb(tmp_path / "root")
  command = ["evaluate", "jhmdb", "--root", tmp_path / "root"]
  command += ["--method", "fusion", "--checkpoint", checkpoint, "--flow", "dis"]
  command += ["--half-of-maximum", "--dtype", "float32"]
  assert main([*map(str, command), "--out", str(tmp_path / "out")]) == 0
  report = (tmp_path / "out/results.json").read_text()
  assert '"half_of_maximum": true' in report
  assert json.loads(report)["overall"]["mean_iou"] > 0
