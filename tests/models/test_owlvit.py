import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from transformers.image_transforms import center_to_corners_format
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

from rvos_jax import presets
from rvos_jax.grounding.tokenizer import TOKENIZER_FILES, Tokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.owlvit import load_owlvit
from rvos_jax.models.owlvit.framing import to_square


def assert_matches(files, detections, pixels, tokens, ours, tolerance):
  reference = transformers.OwlViTForObjectDetection.from_pretrained(
    files.folder
  )
  with torch.inference_mode():
    expected = reference(pixel_values=pixels, **tokens)
  boxes = center_to_corners_format(expected.pred_boxes[0])
  logits = detections.logits(load_owlvit(files).embed_text(ours))
  np.testing.assert_allclose(detections.boxes, boxes, rtol=0, atol=tolerance)
  np.testing.assert_allclose(logits, expected.logits[0], rtol=0, atol=tolerance)


def test_a_random_model_matches_the_reference(tiny_owlvit):
  files = find_model(tiny_owlvit)
  image = np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)
  pixels = (image / 255 - OPENAI_CLIP_MEAN) / OPENAI_CLIP_STD
  pixels = torch.tensor(pixels).float().permute(2, 0, 1)[None]
  tokenizer = Tokenizer(files, length=16)
  rows = np.concatenate([tokenizer("a dog"), tokenizer("the red kite up")])
  tokens = {
    "input_ids": torch.tensor(rows),
    "attention_mask": torch.tensor(rows > 0),
  }
  detections = load_owlvit(files).detect(image)
  assert_matches(files, detections, pixels, tokens, rows, tolerance=1e-4)
  np.testing.assert_array_equal(detections.objectness, 1)


@pytest.mark.parametrize("video", ["bear", "tennis"])
def test_the_real_model_matches_the_reference(real_data, video):
  files = find_model(presets.DETECTOR, extra_files=TOKENIZER_FILES)
  picture = Image.open(
    real_data / f"davis2016/JPEGImages/480p/{video}/00000.jpg"
  )
  texts = ["a large animal", "the person holding a racket, on the left"]
  processor = transformers.OwlViTImageProcessorPil()
  pixels = processor(picture, return_tensors="pt").pixel_values
  tokens = transformers.CLIPTokenizer.from_pretrained(files.folder)(
    texts, padding="max_length", return_tensors="pt"
  )
  model = load_owlvit(files)
  detections = model.detect(to_square(np.asarray(picture), model.config))
  rows = np.concatenate([Tokenizer(files, length=16)(text) for text in texts])
  assert_matches(files, detections, pixels, tokens, rows, tolerance=1e-3)
