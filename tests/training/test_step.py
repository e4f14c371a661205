"""The step, against the same network written out by hand."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from rvos_jax.training.mesh import make_mesh
from rvos_jax.training.step import Steps
from rvos_jax.variables import named_arrays
from tests.training import runs, tiny


def make_task(**settings):
  plain = {"num_steps": 2, "network": tiny.Network(dropout=0.0)}
  return tiny.TinyTask(**plain | settings)


def make_batch(task, seed=0):
  rng = np.random.default_rng(seed)
  rows = [tiny.Noise(99).make(i, rng) for i in range(task.batch_size)]
  shape = task.microbatches, task.microbatch_size
  return jax.tree.map(lambda *x: np.reshape(x, shape + x[0].shape), *rows)


def initial_weights(task):
  return jax.device_get(named_arrays(task.build_model(nnx.Rngs(0))))


def run(task):
  steps = Steps(task, make_mesh(task))
  state = steps.start(initial_weights(task))
  for seed in range(task.num_steps):
    state, report = steps.train(state, make_batch(task, seed))
  return jax.device_get((state, report))


def loss_by_hand(w, pixels, mask, frozen):
  x, statistics = pixels, {}
  for block in ("first", "second"):
    x = x @ w[f"{block}.dense.kernel"]
    norm = f"{block}.norm."
    mean, var = w[norm + "mean"], w[norm + "var"]
    if not frozen:
      statistics[norm + "mean"] = 0.9 * mean + 0.1 * x.mean((0, 1, 2))
      statistics[norm + "var"] = 0.9 * var + 0.1 * x.var((0, 1, 2))
      mean, var = x.mean((0, 1, 2)), x.var((0, 1, 2))
    x = (x - mean) / jnp.sqrt(var + 1e-5)
    x = jnp.tanh(x * w[norm + "scale"] + w[norm + "bias"])
  logits = (x @ w["head.kernel"] + w["head.bias"])[..., 0]
  return jnp.logaddexp(0, jnp.where(mask, -logits, logits)).mean(), statistics


gradient_by_hand = jax.jit(
  jax.grad(loss_by_hand, has_aux=True), static_argnums=3
)


def train_by_hand(task):
  weights = initial_weights(task)
  trained = [
    name
    for name in weights
    if not name.endswith((".mean", ".var"))
    and (task.train_first_block or not name.startswith("first"))
  ]
  velocity = dict.fromkeys(trained, 0.0)
  for step in range(task.num_steps):
    velocity = {name: 0.9 * value for name, value in velocity.items()}
    batch = make_batch(task, step)
    for pixels, mask in zip(batch.pixels, batch.mask, strict=True):
      gradients, statistics = jax.device_get(
        gradient_by_hand(weights, pixels, mask, task.freeze_batch_norm)
      )
      weights |= statistics
      for name in trained:
        velocity[name] += gradients[name] / task.microbatches
    for name in trained:
      weights[name] = weights[name] - 0.2 * 0.99**step * velocity[name]
  return weights


@pytest.mark.parametrize(
  "settings",
  [
    {},
    {"microbatches": 2, "remat": True},
    {"freeze_batch_norm": True, "train_first_block": False},
  ],
  ids=str,
)
def test_updates_match_sgd_by_hand(settings):
  task = make_task(**settings)
  state, report = run(task)
  runs.assert_close(state.weights, train_by_hand(task))
  assert state.step == 2
  assert report.scores["index"].tolist() == list(range(16))


def test_bfloat16_computes_roughly_and_keeps_float32():
  task = make_task(compute_dtype="bfloat16")
  state, _ = run(task)
  expected = train_by_hand(task)
  runs.assert_close(state.weights, expected, tolerance=1e-2)
  assert (
    abs(state.weights["head.kernel"] - expected["head.kernel"]).max() > 1e-5
  )
  floats = [x for x in jax.tree.leaves(state) if x.ndim]
  assert {x.dtype for x in floats} == {np.dtype("float32")}


def test_dropout_differs_by_step_and_microbatch():
  task = make_task(network=tiny.Network(), microbatches=2, learning_rate=0.0)
  batch = jax.tree.map(lambda x: x[[0, 0]], make_batch(task))
  steps = Steps(task, make_mesh(task))
  state, first = steps.train(steps.start(initial_weights(task)), batch)
  _, second = steps.train(state, batch)
  losses = [report.scores["loss"][::8].tolist() for report in (first, second)]
  assert len(np.unique(losses)) == 4


def test_remat_repeats_each_block_in_the_backward_pass():
  batch = make_batch(make_task())
  plain, recomputed = (
    runs.lower_for_tpu(make_task(remat=remat), batch, (1, 1)).mlir_module()
    for remat in (False, True)
  )
  assert plain.count("stablehlo.tanh") == 2
  assert recomputed.count("stablehlo.tanh") == 4


@pytest.mark.parametrize("microbatches", [1, 2])
def test_a_cpu_runs_no_product_inside_a_loop(microbatches):
  task = make_task(microbatches=microbatches)
  steps = Steps(task, make_mesh(task))
  traced = steps.train.trace(steps.abstract_state, make_batch(task))
  assert traced.lower().as_text().count("stablehlo.while") == 0


def test_the_step_needs_no_data_or_logging_library():
  code = """
import sys, rvos_jax.checkpoints, rvos_jax.training.step
print(*{name.partition(".")[0] for name in sys.modules})
"""
  with runs.python(code) as process:
    loaded = set(process.stdout.read().split())
  assert "optax" in loaded
  banned = "av clu grain ml_collections tensorboardX tensorflow_datasets"
  assert not loaded & set(banned.split())
