import csv

import hypothesis
import pytest
from hypothesis import strategies

from rvos_jax.datasets import davis, jhmdb, sentences
from rvos_jax.errors import InputError

TEXTS = ["the café's sign, lit", "a dog"]
LEFT, RIGHT, APOSTROPHE = "\u201c", "\u201d", "\u2019"


def curly(text):
  return (
    text.replace('"t', f"{LEFT}t")
    .replace('"a', f"{LEFT}a")
    .translate({ord('"'): RIGHT, ord("'"): APOSTROPHE})
  )


SAVED = {
  "clean": str.encode,
  "windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
  "old mac line ends": lambda text: text.replace("\n", "\r").encode(),
  "byte-order mark": lambda text: text.encode("utf-8-sig"),
  "blank lines": lambda text: ("\n" + text.replace("\n", " \n\t\n")).encode(),
  "no last line end": lambda text: text.rstrip().encode(),
  "curly quotes": lambda text: curly(text).encode(),
  "curly quotes from windows": lambda text: curly(text).encode("cp1252"),
  "no quotes": lambda text: text.replace('"', "").encode(),
  "no closing quotes": lambda text: text.replace('"\n', "\n").encode(),
  "latin-1": lambda text: text.encode("latin-1"),
  "wide spaces": lambda text: text.replace(" ", "\xa0\t").encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_davis_sentences_read_alike(save, tmp_path):
  path = tmp_path / "davis_text_annotations/Davis17_annot2.txt"
  path.parent.mkdir()
  path.write_bytes(save(f'street 1 "{TEXTS[0]}"\nstreet 2 "{TEXTS[1]}"\n'))
  (found,) = davis.Tree(tmp_path).read_expressions(2017).items()
  assert (found[0], [e.text for e in found[1]]) == ("street", TEXTS)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_sentence_tables_read_alike(save, tmp_path):
  path = tmp_path / "table.txt"
  path.write_bytes(save(f'video_id,query\nv,"{TEXTS[0]}"\nv,"{TEXTS[1]}"\n'))
  assert [e.text for e in jhmdb.read_sentences(path)["v"]] == TEXTS


def test_utf16_is_refused_with_the_remedy(tmp_path):
  path = tmp_path / "table.txt"
  path.write_text("video_id,query\nv,a dog\n", "utf-16")
  with pytest.raises(InputError, match="save it as UTF-8"):
    jhmdb.read_sentences(path)


@pytest.mark.parametrize(
  "text", ['a sign saying "stop"', "the dogs'", 'a 9" nail']
)
def test_quotes_inside_a_sentence_stay(text):
  assert sentences.clean_sentence(text, "") == text
  assert sentences.clean_sentence(f'"{text}"', "") == text


_WORDS = strategies.from_regex(r"[a-zé]([a-z,\"';]{0,3}[a-z])?", fullmatch=True)


@hypothesis.settings(derandomize=True, max_examples=40, deadline=None)
@hypothesis.given(
  strategies.lists(
    strategies.lists(_WORDS, min_size=1).map(" ".join), min_size=1
  ),
  strategies.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_tables_agree_with_the_csv_module(tmp_path_factory, texts, quoting):
  path = tmp_path_factory.getbasetemp() / "table.txt"
  with path.open("w", encoding="utf-8", newline="") as file:
    rows = [["video_id", "query"], *(["v", text] for text in texts)]
    csv.writer(file, quoting=quoting).writerows(rows)
  rows = sentences.read_sentence_table(path, ["video_id"])
  assert [text for _, _, text in rows] == texts
