import json
import shutil

import jax.numpy as jnp
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from rvos_jax.errors import WeightsError
from rvos_jax.hub import find_model
from rvos_jax.models.owlvit import load_owlvit
from rvos_jax.models.sam2 import load_sam2
from rvos_jax.weights import StoredRows

NAME = "box_head.dense2.weight"


@pytest.fixture
def folder(tiny_owlvit, tmp_path):
  return shutil.copytree(tiny_owlvit, tmp_path / "model")


def rewrite(folder, change):
  path = folder / "model.safetensors"
  save_file(change(load_file(path)), path)


@pytest.mark.parametrize(
  ("change", "message"),
  [
    (lambda t: {k: t[k] for k in t if k != NAME}, "box_head.*missing"),
    (lambda t: t | {"surplus.weight": t[NAME]}, "surplus.weight is extra"),
    (lambda t: t | {"box_head.layers.2.weight": t[NAME]}, "is extra"),
    (lambda t: t | {NAME: t[NAME].T.copy()}, rf"{NAME} has shape \(32, 4\)"),
    (lambda t: t | {NAME: t[NAME].ravel()}, rf"{NAME} has shape \(128,\)"),
    (lambda t: t | {NAME: t[NAME] * np.nan}, f"{NAME} is damaged"),
  ],
)
def test_tensors_that_do_not_fit_are_named(folder, change, message):
  rewrite(folder, change)
  with pytest.raises(WeightsError, match=message):
    load_owlvit(find_model(folder))


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_file_is_named(folder, name, kept):
  data = (folder / name).read_bytes()
  (folder / name).write_bytes(data[: int(len(data) * kept)])
  with pytest.raises(WeightsError, match=f"{name} is damaged"):
    load_owlvit(find_model(folder))


@pytest.mark.parametrize("stored", [np.float16, jnp.bfloat16])
def test_half_precision_files_load_as_float32(folder, stored):
  rewrite(folder, lambda t: {k: v.astype(stored) for k, v in t.items()})
  kernel = load_owlvit(find_model(folder)).box_head.layers[2].kernel[...]
  assert kernel.dtype == np.float32
  expected = load_file(folder / "model.safetensors")[NAME].T.astype(np.float32)
  np.testing.assert_array_equal(kernel, expected)


def test_only_kernels_take_the_compute_dtype(folder):
  layer = load_owlvit(find_model(folder), dtype=jnp.bfloat16).class_shift
  assert layer.kernel.dtype == jnp.bfloat16
  assert layer.bias.dtype == jnp.float32


def test_a_model_of_another_family_is_refused(folder):
  with pytest.raises(WeightsError, match="'owlvit', not 'sam2_video'"):
    load_sam2(find_model(folder))


def test_a_switch_that_is_not_built_is_refused(tiny_sam2, tmp_path):
  folder = shutil.copytree(tiny_sam2, tmp_path / "model")
  config = json.loads((folder / "config.json").read_text())
  config["multimask_output_for_tracking"] = False
  (folder / "config.json").write_text(json.dumps(config))
  with pytest.raises(WeightsError, match="multimask_output_for_tracking"):
    load_sam2(find_model(folder))


def test_a_folders_revision_follows_its_contents(folder, tiny_owlvit):
  assert find_model(folder).revision == find_model(tiny_owlvit).revision
  rewrite(folder, lambda t: t | {NAME: t[NAME] + 1})
  assert find_model(folder).revision != find_model(tiny_owlvit).revision


@pytest.mark.parametrize("stored", [np.float32, jnp.bfloat16])
def test_stored_rows_are_looked_up_and_checked(tmp_path, stored):
  path = tmp_path / "model.safetensors"
  table = np.array([[0, 1], [2, 3], [4, 5], [6, np.nan]], np.float32)
  save_file({"table": table.astype(stored)}, path)
  rows = StoredRows(path, "table", shape=(4, 2))
  indices = np.array([[2, 0, 2], [1, 1, 0]])
  np.testing.assert_array_equal(rows(indices), table[indices], strict=True)
  with pytest.raises(WeightsError, match="not finite"):
    rows(np.array([3]))
  with pytest.raises(WeightsError, match="no row 4"):
    rows(np.array([4]))
  with pytest.raises(WeightsError, match=r"has shape \(4, 2\)"):
    StoredRows(path, "table", shape=(5, 2))
  with pytest.raises(WeightsError, match="absent"):
    StoredRows(path, "absent", shape=(4, 2))
