import jax
import numpy as np
import pytest
import torch
import transformers
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from rvos_jax.grounding.tokenizer import Tokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.owlvit import OwlVitConfig, load_owlvit
from rvos_jax.models.owlvit.config import Owlv2Config
from rvos_jax.models.owlvit.framing import boxes_in_frame, to_square

SMALL = {"vision_config": {"image_size": 96}}
LEVELS = {"do_normalize": False, "size": {"height": 96, "width": 96}}


def noise(height, width):
  return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def test_a_random_model_matches_the_reference(tiny_owlv2):
  files = find_model(tiny_owlv2)
  model = load_owlvit(files)
  square = to_square(noise(90, 160), model.config)
  rows = Tokenizer(files, length=16)("a dog")

  pixels = (square / 255 - OPENAI_CLIP_MEAN) / OPENAI_CLIP_STD
  reference = transformers.Owlv2ForObjectDetection.from_pretrained(tiny_owlv2)
  with torch.inference_mode():
    expected = reference(
      input_ids=torch.tensor(rows),
      attention_mask=torch.tensor(rows > 0),
      pixel_values=torch.tensor(pixels).float().permute(2, 0, 1)[None],
    )
  (found,) = (
    transformers.Owlv2ImageProcessorPil().post_process_object_detection(
      expected, threshold=-1, target_sizes=[(90, 160)]
    )
  )

  detections, queries = jax.jit(
    lambda model: (model.detect(square), model.embed_text(rows))
  )(model)
  boxes = np.asarray(detections.boxes)
  for ours, theirs in [
    (detections.logits(queries), expected.logits[0]),
    (detections.objectness, expected.objectness_logits[0].sigmoid()),
    (
      boxes_in_frame(boxes, model.config, height=90, width=160),
      (found["boxes"].numpy() / [160, 90, 160, 90]).clip(0, 1),
    ),
  ]:
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


@pytest.mark.parametrize("shape", [(40, 60), (96, 96), (130, 70), (270, 480)])
@pytest.mark.parametrize(
  ("config", "processor"),
  [
    (OwlVitConfig, transformers.OwlViTImageProcessorPil),
    (Owlv2Config, transformers.Owlv2ImageProcessorPil),
  ],
)
def test_the_square_matches_the_processor(config, processor, shape):
  frame = noise(*shape)
  (expected,) = processor(**LEVELS)(frame).pixel_values
  square = to_square(frame, config.from_json(SMALL))
  np.testing.assert_allclose(
    square, 255 * np.moveaxis(np.asarray(expected), 0, 2), rtol=0, atol=1.5
  )


def test_a_stretched_frame_keeps_its_fractions():
  boxes = np.array([-0.1, 0.2, 0.5, 0.7])
  kept = boxes_in_frame(boxes, OwlVitConfig(), height=90, width=160)
  assert kept.tolist() == [0, 0.2, 0.5, 0.7]


def test_a_config_that_omits_the_patch_size_has_the_reference_default():
  expected = transformers.Owlv2Config(**SMALL).vision_config.patch_size
  assert Owlv2Config.from_json(SMALL).vision_config.patch_size == expected
