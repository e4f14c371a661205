import pickle
import shutil

import pytest
import transformers

from rvos_jax.errors import WeightsError
from rvos_jax.hub import find_model
from rvos_jax.wordpiece import WordPiece


@pytest.mark.parametrize("text", ["", "The Dög", "a man, " * 9, "白い dog"])
def test_tokens_match_the_reference(tiny_bert, text):
  expected = transformers.BertTokenizer.from_pretrained(tiny_bert)(
    text, padding="max_length", truncation=True, max_length=12
  )
  ids, is_token = WordPiece(find_model(tiny_bert), length=12)(text)
  assert ids.tolist() == expected["input_ids"]
  assert is_token.tolist() == expected["attention_mask"]


def test_a_typed_separator_is_plain_text_in_a_worker_too(tiny_bert):
  tokenize = WordPiece(find_model(tiny_bert), length=12)
  expected = tokenize("[ sep ]")[0].tolist()
  for copy in (tokenize, pickle.loads(pickle.dumps(tokenize))):
    assert copy("[SEP]")[0].tolist() == expected


def test_a_model_without_a_vocabulary_is_refused(tiny_bert, tmp_path):
  folder = shutil.copytree(tiny_bert, tmp_path / "model")
  (folder / "vocab.txt").unlink()
  with pytest.raises(WeightsError, match="no tokenizer files"):
    WordPiece(find_model(folder), length=12)
