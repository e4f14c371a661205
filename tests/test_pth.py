import pickle

import numpy as np
import pytest
import torch

from rvos_jax.errors import WeightsError
from rvos_jax.pth import read_pth

both_formats = pytest.mark.parametrize("zipped", [True, False])


def save(contents, path, zipped=True):
  torch.save(contents, path, _use_new_zipfile_serialization=zipped)
  return path


@both_formats
def test_tensors_come_back_as_pytorch_saved_them(zipped, tmp_path):
  torch.manual_seed(0)
  state = torch.nn.BatchNorm2d(3).state_dict()
  whole = torch.randn(4, 5, 6)
  state.update(
    whole=whole,
    view=whole[1:, ::2].permute(2, 0, 1),
    half=whole.half(),
    empty=torch.zeros(0, 2),
  )
  found = read_pth(save(state, tmp_path / "a.pth", zipped))
  assert list(found) == list(state)
  for name, tensor in state.items():
    np.testing.assert_array_equal(found[name], tensor.numpy(), strict=True)


@both_formats
def test_a_foreign_callable_is_refused_and_not_called(zipped, tmp_path):
  marker = tmp_path / "marker"

  class Toucher:
    def __reduce__(self):
      return type(marker).touch, (marker,)

  path = save({"a": torch.ones(1), "b": Toucher()}, tmp_path / "a.pth", zipped)
  with pytest.raises(WeightsError, match=r"a\.pth is refused: it names .*"):
    read_pth(path)
  assert not marker.exists()
  pickle.loads(pickle.dumps(Toucher()))
  assert marker.exists()


@both_formats
def test_a_cut_file_is_damaged(zipped, tmp_path):
  path = save({"a": torch.ones(100)}, tmp_path / "a.pth", zipped)
  whole = path.read_bytes()
  for length in (0, 20, len(whole) - 40):
    path.write_bytes(whole[:length])
    with pytest.raises(WeightsError, match="is damaged"):
      read_pth(path)


def test_other_files_get_one_line(tmp_path):
  with pytest.raises(WeightsError, match="not a PyTorch state dictionary"):
    read_pth(save({"epoch": 3}, tmp_path / "a.pth"))
  with pytest.raises(WeightsError, match="No such file"):
    read_pth(tmp_path / "b.pth")
