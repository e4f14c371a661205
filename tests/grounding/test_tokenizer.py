import json
import shutil

import numpy as np
import pytest
import transformers

from rvos_jax.errors import WeightsError
from rvos_jax.grounding.tokenizer import SiglipTokenizer, Tokenizer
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


@pytest.mark.parametrize("text", ["The Dog, left", "a dog " * 20, "<eos>"])
def test_siglip_tokens_match_the_reference(tiny_siglip, text):
  expected = transformers.AutoTokenizer.from_pretrained(tiny_siglip)(
    text.lower(),
    padding="max_length",
    truncation=True,
    max_length=64,
    split_special_tokens=True,
  )
  ids = SiglipTokenizer(find_model(tiny_siglip), length=64)(text)
  assert ids.tolist() == expected["input_ids"]


def test_the_first_siglip_drops_punctuation_and_pads_with_its_end_token(
  tiny_siglip, tmp_path
):
  folder = shutil.copytree(tiny_siglip, tmp_path / "model")
  config = {"tokenizer_class": "SiglipTokenizer", "pad_token": "<eos>"}
  (folder / "tokenizer_config.json").write_text(json.dumps(config))
  ids = SiglipTokenizer(find_model(folder), length=5)("<A/b>")
  assert ids.tolist() == [6, 7, 1, 1, 1]


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json"])
def test_a_bad_siglip_tokenizer_is_refused(tiny_siglip, tmp_path, name):
  folder = shutil.copytree(tiny_siglip, tmp_path / "model")
  (folder / name).write_text("{")
  with pytest.raises(WeightsError, match="is damaged"):
    SiglipTokenizer(find_model(folder), length=64)
  (folder / name).unlink()
  with pytest.raises(WeightsError, match=f"has no {name}"):
    SiglipTokenizer(find_model(folder), length=64)
