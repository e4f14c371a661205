"""The packaged configs."""

import jax
import pytest

from rvos_jax.training.config import load_task, packaged_configs
from rvos_jax.training.refiner.example import Example
from tests.training import runs


@pytest.mark.parametrize("name", packaged_configs())
def test_a_packaged_config_loads_by_name(name):
  overrides = {"data_dir": "2024", "num_steps": "7", "remat": "true"}
  task = load_task(name, overrides)
  assert (task.data_dir, task.num_steps, task.remat) == ("2024", 7, True)


def test_the_papers_refiner_lowers_for_a_tpu_pod():
  task = load_task("refiner_msra10k", {"batch_size": "64", "remat": "True"})
  crop = (task.microbatches, task.microbatch_size, 513, 513)
  shapes = (*crop, 5), crop, crop
  batch = Example(*(jax.ShapeDtypeStruct(each, "uint8") for each in shapes))
  exported = runs.lower_for_tpu(task, batch, (8, 8))
  assert (exported.platforms, exported.nr_devices) == (("tpu",), 64)
  # ResNet-101 has 104 convolutions, and remat runs most of them four times.
  assert exported.mlir_module().count("stablehlo.convolution") > 400
