import shutil

import numpy as np
import pytest
import transformers

from rvos_jax.errors import WeightsError
from rvos_jax.grounding.tokenizer import Tokenizer
from rvos_jax.hub import find_model


@pytest.mark.parametrize(
  "text",
  ["a dog", "the dog that runs along the long fence", "x" * 45, "白い犬" * 9],
)
def test_long_text_is_used_whole(tiny_owlvit, text):
  plain = transformers.CLIPTokenizer.from_pretrained(tiny_owlvit)
  start, *expected, end = plain(text)["input_ids"]
  rows = Tokenizer(find_model(tiny_owlvit), length=16)(text)
  assert (rows[:, 0] == start).all()
  parts = [row[1 : list(row).index(end)] for row in rows]
  assert np.concatenate(parts).tolist() == expected


def test_a_typed_end_token_is_plain_text(tiny_owlvit):
  end = transformers.CLIPTokenizer.from_pretrained(tiny_owlvit).eos_token_id
  rows = Tokenizer(find_model(tiny_owlvit), length=16)("<|endoftext|>")
  assert (rows == end).sum(axis=1).tolist() == [1]


def test_a_model_without_tokenizer_files_is_refused(tiny_owlvit, tmp_path):
  for name in ("config.json", "model.safetensors"):
    shutil.copy(tiny_owlvit / name, tmp_path)
  with pytest.raises(WeightsError, match="tokenizer"):
    Tokenizer(find_model(tmp_path), length=16)
