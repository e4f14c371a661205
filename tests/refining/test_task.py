import dataclasses
import json
import shutil

import jax.numpy as jnp
import numpy as np
import optax
import pytest
import torch
from flax import nnx

from rvos_jax import Segmenter
from rvos_jax.checkpoints import Checkpoint
from rvos_jax.data_prep import source, staging
from rvos_jax.errors import InputError
from rvos_jax.flow import Dis
from rvos_jax.refining import BoxRefiner
from rvos_jax.training.config import load_task
from rvos_jax.training.refiner import Source
from rvos_jax.training.refiner.example import Example
from rvos_jax.training.workdir import Workdir
from rvos_jax.variables import named_arrays
from tests import benchmark_fixtures as fixtures


def test_the_papers_stages_share_a_resnet_101():
  first = load_task("refiner_msra10k", {})
  for year in (2016, 2017):
    second = load_task(f"refiner_davis{year}", {})
    assert second.train_data == (Source(f"davis{year}", "train"),)
    assert second.network == first.network
  model = nnx.eval_shape(lambda: first.build_model(nnx.Rngs(0)))
  sizes = [a.size for a in named_arrays(model.backbone, nnx.Param).values()]
  # The published count, less the classifier, plus two input channels.
  assert sum(sizes) == 44_549_160 - 2_049_000 + 2 * 49 * 64


def test_the_update_rule_is_pytorchs_sgd_with_polynomial_decay():
  task = load_task("refiner_msra10k", {"num_steps": "5", "weight_decay": "9"})
  rng = np.random.default_rng(0)
  ours = {name: rng.normal(size=3) for name in ("a.kernel", "a.norm.scale")}
  theirs = {name: torch.tensor(value) for name, value in ours.items()}
  groups = [
    {"params": [theirs["a.kernel"]], "weight_decay": 9},
    {"params": [theirs["a.norm.scale"]]},
  ]
  sgd = torch.optim.SGD(groups, lr=0.001, momentum=0.9)
  decay = torch.optim.lr_scheduler.PolynomialLR(sgd, 5, power=0.9)
  optimizer = task.optimizer(task.schedule())
  state = optimizer.init(ours)
  for _ in range(5):
    gradients = {name: rng.normal(0, 10, 3) for name in ours}
    updates, state = optimizer.update(gradients, state, ours)
    ours = optax.apply_updates(ours, updates)
    for name, gradient in gradients.items():
      theirs[name].grad = torch.tensor(gradient)
    sgd.step()
    decay.step()
  for name in ours:
    np.testing.assert_allclose(ours[name], theirs[name], atol=1e-6)


def test_the_loss_is_cross_entropy_over_the_pixels_that_count():
  task, rng = load_task("refiner_tiny", {}), np.random.default_rng(0)
  logits = rng.normal(0, 3, (3, 6, 7)).astype("f4")
  target, counted = rng.random((2, 3, 6, 7)) < 0.6
  counted[2] = False
  inputs = np.zeros((3, 6, 7, 5), np.uint8)
  batch = Example(inputs, target * np.uint8(255), counted * np.uint8(255))
  loss, metrics, masks = task.forward(
    lambda _: jnp.array(logits), batch, nnx.Rngs(0)
  )
  for row in range(2):
    scores, truth = logits[row][counted[row]], target[row][counted[row]]
    expected = torch.nn.functional.binary_cross_entropy_with_logits(
      torch.tensor(scores), torch.tensor(truth).float()
    )
    j = (truth & (scores > 0)).sum() / (truth | (scores > 0)).sum()
    assert loss[row] == pytest.approx(float(expected), rel=1e-5)
    assert metrics["j"][row] == pytest.approx(j)
  assert (loss[2], metrics["j"][2]) == (0, 1)
  picture = task.draw(Example(*(part[0] for part in batch)), masks[0])
  np.testing.assert_array_equal(picture[:, 21:, 0] > 0, logits[0] > 0)


def test_videos_need_flow_and_give_an_example_per_sight(tmp_path):
  splits = fixtures.write_davis2017(tmp_path / "root")
  davis = source.Source("davis2017", tmp_path / "root")
  staging.prepare(davis, tmp_path)
  overrides = {"data_dir": str(tmp_path)}
  task = load_task("refiner_davis2017", overrides)
  with pytest.raises(InputError, match="again with `--flow dis"):
    task.train_examples()
  ablation = overrides | {"network.use_flow": "False"}
  assert len(load_task("refiner_davis2017", ablation).train_examples())

  davis = dataclasses.replace(davis, flow=Dis())
  staging.prepare(davis, tmp_path, overwrite=True)
  truth = splits["val"]["classic-car"].masks
  areas = [m.sum() for frame in truth.values() for m in frame.values()]
  examples, rng = task.eval_examples(), np.random.default_rng(0)
  made = [examples.make(index, rng) for index in range(len(examples))]
  found = [np.count_nonzero(example.target) for example in made]
  assert sorted(found) == sorted(filter(None, areas))


def test_a_split_without_masks_is_refused(tmp_path):
  fixtures.WRITERS["mevis"](tmp_path / "root")
  staging.prepare(source.Source("mevis", tmp_path / "root", "valid"), tmp_path)
  task = load_task("refiner_tiny", {"data_dir": str(tmp_path)})
  task = dataclasses.replace(task, train_data=(Source("mevis", "valid"),))
  with pytest.raises(InputError, match="valid has no masks"):
    task.train_examples()


@pytest.mark.parametrize(
  ("key", "value"),
  [
    ("augmentation.box_jitter", "0.5"),
    ("augmentation.zooms", "(2, 1)"),
    ("augmentation.motionless", "2"),
    ("network.backbone.rates", "((0,),)"),
    ("network.aspp_width", "0"),
    ("network.framing.context", "-1"),
    ("network.framing.test_zooms", "()"),
    ("learning_rate", "0"),
    ("train_data", "()"),
  ],
)
def test_an_unusable_setting_is_named(key, value):
  with pytest.raises(InputError, match=key.split(".")[-1]):
    load_task("refiner_tiny", {key: value})


def test_a_run_records_the_flow_of_its_videos(tmp_path):
  fixtures.write_davis2017(tmp_path / "root")
  davis = source.Source("davis2017", tmp_path / "root", "train", flow=Dis())
  staging.prepare(davis, tmp_path)
  task = load_task("refiner_davis2017", {"data_dir": str(tmp_path)})
  recorded = task.with_data()
  assert recorded.flow == Dis().settings
  assert hash(recorded) == hash(task)  # fine-tuning caches by task


def test_checkpoints_give_their_flow_and_older_ones_have_none(
  workdir, tmp_path
):
  copy = shutil.copytree(workdir, tmp_path / "run")
  path = Checkpoint.open(copy, method="refiner").path / "about/metadata"
  about = json.loads(path.read_text())
  assert about["settings"].pop("flow") is None  # it saw only stills
  path.write_text(json.dumps(about))
  assert BoxRefiner.load(copy, dtype="float32").trained_flow is None
  task = dataclasses.replace(load_task("refiner_tiny", {}), flow=Dis().settings)
  assert Workdir(copy, task).latest  # such a run resumes

  about["settings"]["flow"] = {"estimator": "files", "folder": "/no/flow"}
  path.write_text(json.dumps(about))
  with pytest.raises(InputError, match="trained with the flow in /no/flow"):
    Segmenter(method="refiner", checkpoint=copy)
