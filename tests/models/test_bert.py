import jax
import numpy as np
import torch
import transformers
from flax import nnx

from rvos_jax.hub import find_model
from rvos_jax.models.bert import load_bert
from rvos_jax.wordpiece import WORDPIECE_FILES, WordPiece

TEXTS = ["the dog", "A man in red, running"]


@jax.jit
def encode(model, ids, is_token):
  return model(ids, is_token)


def tokenize(files, length):
  rows = map(WordPiece(files, length=length), TEXTS)
  return tuple(map(np.stack, zip(*rows, strict=True)))


def assert_matches(files, tolerance):
  tokens = transformers.BertTokenizer.from_pretrained(files.folder)(
    TEXTS, padding="max_length", max_length=20, return_tensors="pt"
  )
  with torch.inference_mode():
    expected = transformers.BertModel.from_pretrained(files.folder)(**tokens)
  states = encode(load_bert(files), *tokenize(files, 20))
  np.testing.assert_allclose(
    states, expected.last_hidden_state, rtol=0, atol=tolerance
  )


def test_a_random_model_matches_the_reference(tiny_bert):
  assert_matches(find_model(tiny_bert), tolerance=1e-4)


def test_the_real_model_matches_the_reference(real_data):
  name = "google-bert/bert-base-uncased"
  assert_matches(find_model(name, extra_files=WORDPIECE_FILES), tolerance=1e-3)


def test_padding_changes_nothing(tiny_bert):
  files = find_model(tiny_bert)
  model = load_bert(files)
  ids, is_token = tokenize(files, 20)
  padded = encode(model, np.where(is_token, ids, 7), is_token)
  bare = encode(model, ids[:1, :4], is_token[:1, :4])
  np.testing.assert_allclose(padded[0, :4], bare[0], atol=1e-5)


def test_dropout_spreads_the_states_as_the_reference_does(tiny_bert):
  files = find_model(tiny_bert)
  ids, is_token = (np.tile(x[1], (4000, 1)) for x in tokenize(files, 6))
  model = load_bert(files)
  model.train()
  states = jax.jit(lambda: model(ids, is_token, rngs=nnx.Rngs(0)))()
  torch.manual_seed(0)
  with torch.inference_mode():
    reference = transformers.BertModel.from_pretrained(tiny_bert).train()
    expected = reference(torch.tensor(ids)).last_hidden_state.numpy()
  np.testing.assert_allclose(states.mean(0), expected.mean(0), atol=0.05)
  np.testing.assert_allclose(
    states.var(0).mean(), expected.var(0).mean(), rtol=0.03
  )
