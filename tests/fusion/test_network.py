import dataclasses

import jax
import numpy as np
import pytest
import torch
from flax import nnx

from benchmarks import fusion_cost
from rvos_jax.errors import InputError
from rvos_jax.models.bert import BertConfig
from rvos_jax.models.fusion import Fusion, FusionConfig, Inputs, TextConfig
from rvos_jax.models.fusion.language import LanguageEncoder
from rvos_jax.models.fusion.letterbox import Letterbox
from rvos_jax.models.resnet import ResNetConfig, normalise
from rvos_jax.variables import named_arrays, with_arrays
from tests.fusion import specification

SIZES = BertConfig(
  vocab_size=9,
  hidden_size=12,
  intermediate_size=8,
  num_attention_heads=2,
  num_hidden_layers=1,
)
SMALL = FusionConfig(
  size=48,
  appearance=ResNetConfig(depth=18, width=4, rates=((2,),)),
  motion=ResNetConfig(depth=18, width=2, stages=3),
  text=TextConfig(model="", bert=SIZES, length=6),
  width=8,
  heads=2,
  aspp_rates=(1,),
  transformer_layers=2,
)
LSTM = dataclasses.replace(SMALL.text, encoder="lstm")
INPUTS = Inputs(
  *np.random.default_rng(0).integers(
    256, size=(2, 2, 3, 48, 48, 3), dtype="u1"
  ),
  np.array([[1, 4, 5, 2, 0, 0], [1, 3, 6, 7, 8, 2]]),
  np.arange(6) < np.array([[4], [6]]),
)


def at_random(build):
  """A module with no weight at a neutral value, such as a bias of zero."""
  model, rng = (
    nnx.eval_shape(lambda: build(nnx.Rngs(0))),
    np.random.default_rng(0),
  )
  model.eval()

  def draw(name, shape):
    if name.endswith((".var", ".scale")):
      return rng.uniform(0.7, 1.3, shape)
    is_kernel = name.endswith(".kernel")
    return rng.normal(
      0, np.prod(shape[:-1]) ** -0.5 if is_kernel else 0.3, shape
    )

  arrays = {
    k: np.float32(draw(k, v.shape)) for k, v in named_arrays(model).items()
  }
  return with_arrays(model, jax.device_put(arrays))


@pytest.fixture(scope="module")
def model():
  return at_random(lambda rngs: Fusion(SMALL, rngs=rngs))


@pytest.fixture(scope="module")
def outputs(model):
  return jax.jit(Fusion.__call__)(model, INPUTS)


def test_it_matches_the_specification_which_sees_no_padding(model, outputs):
  @jax.jit
  def encode(model):
    features = {}
    for name, clips in zip(specification.STREAMS, INPUTS[:2], strict=True):
      encoder = model.encoders[name]
      levels = encoder.backbone(normalise(clips[0]))
      features[name] = [*levels[:3], encoder.aspp(levels[-1])]
    unpadded = INPUTS.ids[:1, :4], INPUTS.is_token[:1, :4]
    return model.language.reader(*unpadded)[0], features

  logits, embeddings = outputs
  expected, units = specification.run(model, *encode(model))
  assert expected.std() > 0.01
  np.testing.assert_allclose(logits[0], expected, atol=1e-4)
  for name, x in {**embeddings.pixels, "sentence": embeddings.sentence}.items():
    np.testing.assert_allclose(x[0], units[name], atol=1e-4)


def test_the_steps_of_inference_give_the_whole_pass(model, outputs):
  encode = jax.jit(Fusion.encode_frame)
  frames = [
    encode(model, INPUTS.frames[:, t], INPUTS.flow_pictures[:, t])
    for t in range(3)
  ]
  sentence = jax.jit(Fusion.encode_sentence)(model, *INPUTS[2:])
  logits = jax.jit(Fusion.predict)(model, *frames, sentence)
  np.testing.assert_allclose(logits, outputs[0], atol=1e-4)


def test_the_bi_lstm_matches_pytorchs_and_padding_is_not_counted():
  encoder = at_random(lambda rngs: LanguageEncoder(LSTM, 8, rngs=rngs))
  encoder.train()
  reader, weights = encoder.reader, {}
  sides = {"": reader.rnn.forward_rnn, "_reverse": reader.rnn.backward_rnn}
  for side, rnn in sides.items():
    weights |= {
      f"weight_ih_l0{side}": rnn.cell.dense_i.kernel[...].T,
      f"weight_hh_l0{side}": rnn.cell.dense_h.kernel[...].T,
      f"bias_ih_l0{side}": rnn.cell.dense_h.bias[...],
      f"bias_hh_l0{side}": np.zeros(24),
    }
  lstm = torch.nn.LSTM(12, 6, bidirectional=True)
  lstm.load_state_dict(jax.tree.map(specification.tensor, weights))
  with torch.no_grad():
    states, _ = lstm(specification.tensor(reader.words[INPUTS.ids[0, :4]]))

  sentence = jax.jit(LanguageEncoder.__call__)(
    encoder, INPUTS.ids[:1], INPUTS.is_token[:1], None
  )
  np.testing.assert_allclose(sentence.state[0], states.mean(0), atol=1e-5)
  # Batch norm centres on its bias exactly the rows that it counts.
  np.testing.assert_allclose(sentence.summary[0], encoder.norm.bias, atol=1e-5)


BARE = {"transformer_layers": 0, "guided_stages": 0, "use_alignment": False}


@pytest.mark.parametrize(
  "switches",
  [
    BARE | {"use_motion": False},
    BARE | {"motion_skips": False},
    {"use_motion": False, "text": LSTM},
    {"guided_stages": 1},
  ],
  ids=["B", "B+M", "B+T+L+A with a Bi-LSTM", "one guided stage"],
)
def test_a_variant_uses_all_of_its_weights(switches):
  config = dataclasses.replace(SMALL, **switches)
  model = at_random(lambda rngs: Fusion(config, rngs=rngs))
  inputs = INPUTS if config.use_motion else INPUTS._replace(flow_pictures=None)
  traced = jax.jit(lambda model: model(inputs)).trace(model)
  logits, embeddings = traced.out_info
  assert logits.shape == (2, 48, 48)
  assert (embeddings is not None) == config.use_alignment
  # Lowering drops the arguments that no output depends on.
  assert f"%arg{len(named_arrays(model)) - 1}:" in traced.lower().as_text()


@pytest.mark.parametrize(
  "switches",
  [
    {"size": 100},
    {"heads": 3},
    {"guided_stages": 0},
    {"guided_stages": 4},
    {"motion": ResNetConfig(depth=18)},
  ],
)
def test_an_impossible_network_is_refused(switches):
  with pytest.raises(InputError):
    FusionConfig(**switches)


def test_the_papers_network_costs_what_the_supplement_says():
  config = FusionConfig(use_alignment=False)
  assert fusion_cost.whole(config) == pytest.approx(181.47e9, rel=0.03)


@pytest.mark.parametrize("shape", [(240, 320), (37, 20), (1, 500)])
def test_a_mask_comes_back_from_the_canvas(shape):
  letterbox = Letterbox(*shape, 64)
  whole = letterbox.mask(np.ones(shape, bool))
  for axis, side in enumerate(shape):
    filled = np.flatnonzero(whole.any(axis=1 - axis))
    assert len(filled) == pytest.approx(64 * side / max(shape), abs=1)
    assert filled.mean() == pytest.approx(31.5, abs=0.5)
  rows, columns = np.indices(shape)
  mask = (rows >= shape[0] // 4) & (columns < shape[1] // 2)
  logits = np.where(letterbox.mask(mask), 1, -1).astype(np.float32)
  assert np.mean((letterbox.restore(logits) > 0) != mask) < 1e-3
