"""Writes result files whole or not at all."""

import contextlib
import json
import pathlib
import uuid
from collections.abc import Iterator
from typing import Any

from rvos_jax.export.folder import writing_to


@contextlib.contextmanager
def replacing(path: pathlib.Path) -> Iterator[pathlib.Path]:
  """Gives a draft, which takes the place of `path` if the block succeeds."""
  # Hosts that finish together may write the same file.
  draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
  with writing_to(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
      yield draft
      draft.replace(path)
    finally:
      draft.unlink(missing_ok=True)


def write_json(path: pathlib.Path, value: Any) -> None:
  with replacing(path) as draft:
    draft.write_text(json.dumps(value, indent=2) + "\n")
