"""Reading checkpoints, written here by Orbax alone in the documented format."""

import struct

import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
import pytest
from flax import nnx

from rvos_jax.checkpoints import Checkpoint
from rvos_jax.errors import WeightsError
from tests.training import tiny

KERNEL = np.random.default_rng(0).normal(size=(3, 900)).astype(np.float32)


def build(rngs, width=900):
  return tiny.Block(3, width, rngs=rngs)


def write_version_1(workdir, **changes):
  """Later releases must read this. Add a writer for each new version."""
  norm = {"scale": 2, "bias": 0, "mean": 1, "var": 4}
  weights = {f"norm.{k}": np.full(900, v, np.float32) for k, v in norm.items()}
  weights["dense.kernel"] = KERNEL
  words = [struct.iter_unpack("=I", x.tobytes()) for x in weights.values()]
  checksum = sum(sum(word for (word,) in each) % 2**32 for each in words)
  about = {
    "format_version": 1,
    "rvos_jax_version": "0.1.0",
    "method": "tiny",
    "step": 10,
    "settings": {"network": {"width": 900}},
    "checksums": {"weights": checksum},
  }
  items = ocp.args.Composite(
    about=ocp.args.JsonSave(about | changes),
    weights=ocp.args.StandardSave(weights),
  )
  with ocp.CheckpointManager(workdir / "checkpoints") as manager:
    manager.save(10, args=items)
  return workdir / "checkpoints/10"


def test_version_1_opens_ready_for_inference(tmp_path, monkeypatch):
  write_version_1(tmp_path).rename(tmp_path / "shipped")
  monkeypatch.chdir(tmp_path)
  checkpoint = Checkpoint.open("shipped", method="tiny")
  assert checkpoint.network(tiny.Network) == tiny.Network(width=900)
  output = checkpoint.load(build)(jnp.eye(3))
  np.testing.assert_allclose(output, np.tanh(KERNEL - 1), atol=1e-5)


def test_a_work_folder_gives_its_highest_step(tmp_path):
  step = write_version_1(tmp_path)
  (step.parent / "9").mkdir()
  assert str(Checkpoint.open(tmp_path, method="tiny").path) == str(step)


def test_only_kernels_are_cast(finished):
  model = Checkpoint.open(finished, method="tiny").load(
    lambda rngs: tiny.Net(tiny.Network(), rngs=rngs), dtype=jnp.bfloat16
  )
  assert model.head.kernel.dtype == jnp.bfloat16
  assert model.head.bias.dtype == jnp.float32


@pytest.mark.parametrize(
  ("changes", "message"),
  [
    ({"format_version": 2}, "newer format; upgrade"),
    ({"method": "fusion"}, "for the method fusion, not tiny"),
    ({"format_version": None}, "damaged"),
  ],
)
def test_other_checkpoints_are_refused(tmp_path, changes, message):
  write_version_1(tmp_path, **changes)
  with pytest.raises(WeightsError, match=message):
    Checkpoint.open(tmp_path, method="tiny")


def test_weights_must_fit_the_model(tmp_path):
  checkpoint = Checkpoint.open(write_version_1(tmp_path), method="tiny")
  with pytest.raises(WeightsError, match=r"kernel is \(3, 900\) .* \(3, 8\)"):
    checkpoint.load(lambda rngs: build(rngs, width=8))
  with pytest.raises(WeightsError, match="bias is absent in the checkpoint"):
    checkpoint.load(lambda rngs: nnx.Linear(3, 8, rngs=rngs))


@pytest.mark.parametrize("truncated", [True, False])
def test_damaged_weights_are_reported(tmp_path, truncated):
  step = write_version_1(tmp_path)
  files = [path for path in step.glob("weights/**/d/*") if path.is_file()]
  largest = max(files, key=lambda path: path.stat().st_size)
  data = bytearray(largest.read_bytes())
  data[5000] ^= 1
  largest.write_bytes(data[:5000] if truncated else data)
  with pytest.raises(WeightsError, match="damaged"):
    Checkpoint.open(step, method="tiny").load(build)
