"""The `meta_expressions.json` of Ref-YouTube-VOS and MeViS."""

import dataclasses
import pathlib

import numpy as np

from rvos_jax.datasets import files
from rvos_jax.datasets.records import Expression
from rvos_jax.datasets.sentences import clean_sentence

FILE_NAME = "meta_expressions.json"


@dataclasses.dataclass(frozen=True)
class Entry:
  frame_names: tuple[str, ...]
  expressions: tuple[Expression, ...]

  @property
  def object_ids(self) -> tuple[int, ...]:
    """The objects that the sentences refer to, ascending."""
    named = {
      i for expression in self.expressions for i in expression.object_ids
    }
    return tuple(sorted(named))


def read_entries(path: pathlib.Path, id_key: str | None) -> dict[str, Entry]:
  """Reads every video; `id_key` holds the object ids, unless withheld."""
  with files.reading(path):
    videos = files.read_json(path)["videos"].items()
  entries = {}
  for name, entry in videos:
    place = f"{path}, video {name}"
    with files.reading(place):
      expressions = tuple(
        Expression(
          key,
          clean_sentence(item["exp"], f"{place}, expression {key}"),
          tuple(map(int, np.ravel(item[id_key]))) if id_key else (),
        )
        for key, item in entry["expressions"].items()
      )
      entries[name] = Entry(tuple(entry["frames"]), expressions)
  return entries
