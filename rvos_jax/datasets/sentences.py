"""Sentence files, read alike however they were saved."""

import csv
import pathlib
import re
from collections.abc import Iterator, Sequence

from rvos_jax.datasets import files
from rvos_jax.errors import InputError

_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')


def clean_sentence(text: str, place: str) -> str:
  """Evens out spaces and quotes, and drops the quotes around the whole."""
  text = " ".join(text.translate(_STRAIGHT_QUOTES).split())
  if quoted := re.fullmatch(r"""(["'])(.*)\1""", text):
    text = quoted[2]
  elif text.count('"') == 1:
    text = text.strip('"')
  if not text.strip():
    raise InputError(f"{place}: the sentence is empty")
  return text.strip()


def read_rows(path: pathlib.Path) -> Iterator[tuple[str, list[str]]]:
  """Yields the place and the fields of each row of a CSV file."""
  for place, line in files.read_lines(path):
    # Line by line, so that an unclosed quote cannot swallow later rows.
    if line := line.rstrip(", "):
      with files.reading(place, csv.Error):
        fields = next(csv.reader([line]))
      yield place, fields


def read_sentence_table(
  path: pathlib.Path, keys: Sequence[str]
) -> Iterator[tuple[str, list[str], str]]:
  """Yields place, keys and sentence from a CSV headed by `keys` and `query`."""
  columns = [*keys, "query"]
  rows = list(read_rows(path))
  if len(rows) < 2:
    raise InputError(f"{path} holds no sentences")
  place, header = rows.pop(0)
  if [name.strip().lower() for name in header] != columns:
    raise InputError(f"{place}: expected the header {','.join(columns)}")
  for place, fields in rows:
    values = [field.strip() for field in fields[: len(keys)]]
    if len(fields) < len(columns) or not all(values):
      raise InputError(f"{place}: expected {','.join(columns)}")
    # Coming last, a sentence may hold commas without being quoted.
    yield place, values, clean_sentence(",".join(fields[len(keys) :]), place)
