import dataclasses
import itertools
import pathlib
import re

import jax
import numpy as np
import pytest
import torch
from flax import nnx
from scipy.ndimage import map_coordinates

from rvos_jax.errors import InputError, WeightsError
from rvos_jax.flow import Dis, FloFiles, choose_estimator, estimator_for, raft
from rvos_jax.models.raft import SMALL, Raft, load_raft
from rvos_jax.models.raft.correlation import correlate, look_up
from rvos_jax.variables import named_arrays
from rvos_jax.video import open_video


def random_tensors(size, seed=0):
  torch.manual_seed(seed)
  listing = pathlib.Path(__file__).with_name("raft_tensors.txt").read_text()
  return {
    name: torch.rand(tuple(map(int, shape))) / 100
    for owner, name, *shape in map(str.split, listing.splitlines())
    if owner == size
  }


def save(tensors, path):
  torch.save(tensors, path)
  return path


@pytest.mark.parametrize(
  ("size", "published"), [("large", 5_257_536), ("small", 990_162)]
)
def test_torchvisions_tensors_fill_the_model(size, published, tmp_path):
  model = load_raft(save(random_tensors(size), tmp_path / "raft.pth"))
  parameters = named_arrays(model, nnx.Param).values()
  assert sum(array.size for array in parameters) == published


def test_other_weights_are_refused_by_the_name_of_their_file(tmp_path):
  path = save({"module.fnet.conv1.bias": torch.ones(64)}, tmp_path / "a.pth")
  with pytest.raises(WeightsError, match=r"a\.pth is not torchvision's"):
    choose_estimator(path)
  tensors = random_tensors("small")
  tensors.popitem()
  with pytest.raises(WeightsError, match=re.escape(f"{path} does not fit")):
    choose_estimator(save(tensors, path))


def test_a_look_up_samples_the_pooled_products():
  rng = np.random.default_rng(0)
  source, target = rng.normal(size=(2, 1, 5, 6, 4)).astype(np.float32)
  flow = rng.normal(0, 2, (1, 5, 6, 2)).astype(np.float32)
  found = jax.jit(lambda: look_up(correlate(source, target, 2), flow, 1))()
  for row, column in np.ndindex(5, 6):
    fine = target[0] @ source[0, row, column] / 2
    coarse = fine[:4].reshape(2, 2, 3, 2).mean((1, 3))
    x, y = flow[0, row, column] + (column, row)
    dx, dy = np.mgrid[-1:2, -1:2].reshape(2, -1)
    expected = [
      map_coordinates(
        plane, [y / cell + dy, x / cell + dx], order=1, mode="grid-constant"
      )
      for plane, cell in ((fine, 1), (coarse, 2))
    ]
    np.testing.assert_allclose(
      found[0, row, column], np.ravel(expected), atol=1e-5
    )


def test_batches_give_each_pair_its_own_flow(tmp_path, monkeypatch):
  config = dataclasses.replace(
    SMALL, stage_widths=(8, 8, 8), bottleneck=False, levels=1, iterations=1
  )
  model = nnx.eval_shape(lambda: Raft(config, rngs=nnx.Rngs(0)))
  rng = np.random.default_rng(0)
  model = jax.tree.map(lambda x: rng.normal(0, 0.1, x.shape).astype("f"), model)
  monkeypatch.setattr(raft, "load_raft", lambda path: model)
  estimator = raft.RaftFlow(save({}, tmp_path / "a.pth"), batch_size=2)
  frames = rng.integers(0, 256, (4, 128, 128, 3), np.uint8)

  def plain(source, target):
    encoded = (
      raft._encode(estimator._model, frames[[index] * 2])
      for index in (source, target)
    )
    return raft._match(estimator._model, *encoded)[0]

  video = open_video(frames)
  pairs = np.array(list(estimator.flows(video)))
  expected = [(plain(t, t + 1), plain(t + 1, t)) for t in range(3)]
  np.testing.assert_allclose(pairs, expected, atol=1e-4)
  assert abs(pairs[0] - pairs[1]).max() > 0.01
  forward = list(estimator.forward_flows(video))
  np.testing.assert_array_equal(forward, pairs[:, 0])
  assert not list(estimator.flows(open_video(frames[:1])))

  # Frames of twice the size move twice as far, and compile nothing new.
  monkeypatch.setattr(raft, "working_size", lambda *_: (128, 128))
  programs = raft._match._cache_size()
  doubled = frames[:2].repeat(2, axis=1).repeat(2, axis=2)
  (flow,) = estimator.forward_flows(open_video(doubled))
  assert flow.shape == (256, 256, 2)
  np.testing.assert_allclose(
    flow.mean((0, 1)), 2 * forward[0].mean((0, 1)), rtol=1e-3
  )
  assert raft._match._cache_size() == programs


def test_working_sizes_are_few_and_bounded():
  assert raft.working_size(240, 320) == (240, 320)
  assert raft.working_size(480, 854) == (480, 856)
  assert raft.working_size(3840, 2160) == (856, 480)
  sides = [1, *range(50, 8192, 97)]
  sizes = set(
    itertools.starmap(raft.working_size, itertools.product(sides, sides))
  )
  assert len(sizes) < 64
  assert max(height * width for height, width in sizes) <= 856 * 640
  assert all(side >= 128 and side % 8 == 0 for side in np.ravel([*sizes]))


def test_inference_takes_the_flow_of_training(tmp_path):
  path = save(random_tensors("small"), tmp_path / "raft.pth")
  trained = choose_estimator(path).settings
  assert estimator_for(trained, None).settings == trained
  moved = path.rename(tmp_path / "moved.pth")
  with pytest.raises(InputError, match=r"raft\.pth .* not there; .* --flow"):
    estimator_for(trained, None)
  assert estimator_for(trained, moved).settings["file"] == str(moved)
  save(random_tensors("small", seed=1), path)
  with pytest.raises(InputError, match=r"with RAFT from .*, not RAFT from"):
    estimator_for(trained, None)
  with pytest.raises(InputError, match="not DIS flow"):
    estimator_for(trained, "dis")
  with pytest.raises(InputError, match="with DIS flow, not RAFT"):
    estimator_for(Dis().settings, moved)


def test_files_go_with_any_flow_and_no_record_means_dis(tmp_path):
  assert isinstance(estimator_for(None, None), Dis)
  assert isinstance(estimator_for(Dis().settings, None), Dis)
  assert isinstance(estimator_for(Dis().settings, tmp_path), FloFiles)
  files = FloFiles(tmp_path).settings
  assert estimator_for(files, None).settings == files
  assert isinstance(estimator_for(files, "dis"), Dis)
