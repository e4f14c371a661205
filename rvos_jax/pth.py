"""Reads the state dictionaries of `torch.save`, without PyTorch.

Such a file is a pickle, which may name any function to be called. Here a name
is never imported: the few that tensors need have inert stand-ins, and any other
is refused.
"""

import collections
import io
import math
import pathlib
import pickle
import zipfile
from collections.abc import Mapping
from typing import IO, Any, NamedTuple

import numpy as np

from rvos_jax.errors import WeightsError

_DTYPES = {
  "HalfStorage": "<f2",
  "FloatStorage": "<f4",
  "DoubleStorage": "<f8",
  "LongStorage": "<i8",
}


class _Storage(NamedTuple):
  dtype: str
  key: str


class _Tensor(NamedTuple):
  """A view of a storage, measured in elements."""

  storage: _Storage
  offset: int
  shape: tuple[int, ...]
  strides: tuple[int, ...]


_Contents = tuple[Mapping[str, _Tensor], Mapping[str, bytes]]


def read_pth(path: pathlib.Path) -> dict[str, np.ndarray]:
  """Returns the tensors in a `.pth` file, by name.

  Raises:
    WeightsError: The file is unreadable, or holds anything but named tensors.
  """
  try:
    with path.open("rb") as file:
      is_zip = file.peek(2).startswith(b"PK")
      tensors, data = _read_zip(file) if is_zip else _read_stream(file)
    return {
      str(name): _as_array(tensor, data[tensor.storage.key])
      for name, tensor in tensors.items()
    }
  except _ForeignNameError as error:
    raise WeightsError(
      f"{path} is refused: it names {error}, and only plain tensors are loaded"
    ) from None
  except OSError as error:
    raise WeightsError(f"cannot read {path}: {error.strerror}") from error
  except Exception as error:  # a damaged pickle can raise anything
    raise WeightsError(
      f"{path} is damaged, or is not a PyTorch state dictionary"
    ) from error


class _ForeignNameError(Exception):
  pass


class _Unpickler(pickle.Unpickler):
  def find_class(self, module: str, name: str) -> Any:
    match module, name:
      case "collections", "OrderedDict":
        return collections.OrderedDict
      case "torch._utils", "_rebuild_tensor_v2":
        # A new function each time, since a pickle can set attributes on it.
        return lambda *fields: _Tensor(*fields[:4])
      case "torch", _ if name in _DTYPES:
        return _DTYPES[name]
    raise _ForeignNameError(ascii(f"{module}.{name}"))

  def persistent_load(self, reference: tuple[Any, ...]) -> _Storage:
    _, dtype, key, *_ = reference
    return _Storage(dtype, key)


def _read_zip(file: IO[bytes]) -> _Contents:
  """The format since PyTorch 1.6: a pickle, and a member for each storage."""
  with zipfile.ZipFile(file) as archive:
    folder = archive.namelist()[0].partition("/")[0]
    index = io.BytesIO(archive.read(f"{folder}/data.pkl"))
    tensors = _Unpickler(index).load()
    keys = {tensor.storage.key for tensor in tensors.values()}
    return tensors, {key: archive.read(f"{folder}/data/{key}") for key in keys}


def _read_stream(file: IO[bytes]) -> _Contents:
  """The older format: five pickles, then each storage after its length."""
  *_, tensors, keys = (_Unpickler(file).load() for _ in range(5))
  dtypes = {each.storage.key: each.storage.dtype for each in tensors.values()}
  data = {}
  for key in keys:
    length = int.from_bytes(file.read(8), "little")
    data[key] = file.read(length * np.dtype(dtypes[key]).itemsize)
  return tensors, data


def _as_array(tensor: _Tensor, data: bytes) -> np.ndarray:
  storage = np.frombuffer(data, tensor.storage.dtype)
  if math.prod(tensor.shape) > storage.size:
    raise ValueError("a tensor is larger than its storage")
  # Unlike `as_strided`, this checks that the view stays inside the buffer.
  view = np.ndarray(
    tensor.shape,
    storage.dtype,
    storage,
    tensor.offset * storage.itemsize,
    [stride * storage.itemsize for stride in tensor.strides],
  )
  return view.copy()
