import dataclasses
import json
import os
import shutil
import subprocess
import sys

import jax
import numpy as np
import pytest
from flax import nnx

from rvos_jax.errors import InputError, WeightsError
from rvos_jax.flow import Dis
from rvos_jax.hub import find_model
from rvos_jax.models.bert import BertConfig, load_bert
from rvos_jax.models.fusion import TextConfig
from rvos_jax.training.config import load_task
from rvos_jax.training.fusion import TrainedFusion
from rvos_jax.training.fusion.example import Example
from rvos_jax.training.fusion.tokens import open_tokenizer
from rvos_jax.training.loop import train
from rvos_jax.variables import named_arrays
from tests.training import runs


def with_text(task, text):
  network = dataclasses.replace(task.network, text=text)
  return dataclasses.replace(task, network=network)


def test_a_run_learns_and_its_checkpoint_stands_alone(
  prepared, tmp_path, tiny_bert
):
  prepared("jhmdb", into="data", flow=Dis())
  keys = {
    "data_dir": str(tmp_path / "data"),
    "batch_size": "2",
    "num_steps": "40",
    "remat": "True",
    "frozen": "('encoders',)",  # which spares most of the compilation
  }
  files = find_model(tiny_bert)
  sizes = BertConfig.from_json(files.config("bert"))
  text = TextConfig(model=str(tiny_bert), bert=sizes, length=8)
  train(with_text(load_task("fusion_tiny", keys), text), tmp_path / "run")
  logged = runs.events(tmp_path / "run")
  for name in ("segmentation", "appearance_language", "appearance_motion"):
    assert logged[f"train/{name}"][40] < 0.8 * logged[f"train/{name}"][1]

  shutil.rmtree(tmp_path / "data")
  trained = TrainedFusion.load(tmp_path / "run", dtype="float32")
  assert trained.flow == Dis().settings
  assert trained.tokenize("the dog")[1].tolist() == [True] * 4 + [False] * 4
  means = named_arrays(trained.model, nnx.BatchStat)
  for name in filter(lambda name: name.endswith("mean"), means):
    assert means[name].any() != name.startswith("encoders"), name
  before = named_arrays(load_bert(files))
  for name, weights in named_arrays(trained.model.language.reader).items():
    if name.startswith("embeddings"):
      np.testing.assert_array_equal(weights, before[name])
    elif name.endswith("kernel"):
      assert 0 < abs(weights - before[name]).max() < 0.15


def test_data_with_another_flow_is_refused(prepared, tmp_path):
  prepared("jhmdb")
  raft = {"estimator": "raft", "file": "raft.pth", "sha256": "0" * 64}
  keys = {"data_dir": str(tmp_path), "flow": json.dumps(raft)}
  with pytest.raises(InputError, match=r"one kind of flow.*RAFT.*DIS"):
    load_task("fusion_tiny", keys).with_data()


def test_a_text_model_of_other_sizes_is_refused(tiny_bert):
  with pytest.raises(WeightsError, match=r"text\.bert\.vocab_size is 30522"):
    open_tokenizer(TextConfig(model=str(tiny_bert)))


def test_freezing_a_module_that_is_not_there_is_refused():
  task = load_task("fusion_tiny", {"frozen": "('encoder',)"})
  with pytest.raises(InputError, match="frozen names encoder"):
    nnx.eval_shape(lambda: task.build_model(nnx.Rngs(0)))


def test_the_papers_rate_falls_at_steps_25000_and_28000():
  schedule = load_task("fusion_a2d", {}).schedule()
  rates = [schedule(step) for step in (0, 24_999, 25_000, 27_999, 28_000)]
  np.testing.assert_allclose(rates, [2e-5, 2e-5, 2e-6, 2e-6, 2e-7], rtol=1e-6)


# The paper's sizes with fewer repeated blocks, which trace in a third the time.
SHALLOW = {
  "network.appearance.depth": "18",
  "network.motion.depth": "18",
  "network.text.bert.num_hidden_layers": "1",
  "network.transformer_layers": "1",
}


def test_the_papers_config_lowers_for_a_tpu_pod():
  keys = {} if os.environ.get("RVOS_TEST_FULL_DEPTH") else SHALLOW
  task = load_task("fusion_a2d", keys | {"batch_size": "64"})

  def rows(dtype, *shape):
    return jax.ShapeDtypeStruct((1, 64, *shape), dtype)

  clip = rows("uint8", 3, 320, 320, 3)
  tokens = rows("int32", 20), rows(bool, 20)
  batch = Example(clip, clip, *tokens, rows(bool, 320, 320))
  exported = runs.lower_for_tpu(task, batch, (8, 8))
  assert (exported.platforms, exported.nr_devices) == (("tpu",), 64)
  # Nearly all of the ResNets' convolutions have two gradients.
  least = 3 * sum(each.depth for each in task.network.backbones.values())
  assert exported.mlir_module().count("stablehlo.convolution") > least


def test_the_step_imports_on_a_bare_accelerator_image():
  absent = [
    "av",
    "cv2",
    "tensorflow_datasets",
    "grain",
    "clu",
    "ml_collections",
  ]
  code = (
    f"import sys; sys.modules.update(dict.fromkeys({absent}));"
    " import rvos_jax.training.fusion, rvos_jax.training.step"
  )
  subprocess.run([sys.executable, "-c", code], check=True)
