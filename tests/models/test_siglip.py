import jax.numpy as jnp
import numpy as np
import pytest
import torch
import transformers

from rvos_jax.grounding.tokenizer import SiglipTokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.siglip import load_siglip


@pytest.mark.parametrize(
  ("size", "dtype", "tolerance"),
  [
    (32, jnp.float32, 1e-5),
    (35, jnp.float32, 1e-5),  # pixels left over
    (32, jnp.bfloat16, 2e-2),
  ],
)
def test_a_random_model_matches_the_reference(
  tiny_siglip, size, dtype, tolerance
):
  files = find_model(tiny_siglip)
  images = np.random.default_rng(0).integers(0, 256, (3, size, size, 3), "u1")
  tokenizer = SiglipTokenizer(files, length=64)
  ids = np.stack([tokenizer("a dog"), tokenizer("the red kite")])
  pixels = transformers.SiglipImageProcessorPil(do_resize=False)(
    list(images), return_tensors="pt"
  )
  with torch.inference_mode():
    expected = transformers.SiglipModel.from_pretrained(tiny_siglip)(
      torch.tensor(ids), **pixels
    )
  model = load_siglip(files, dtype=dtype)
  pictures, texts = model.embed_images(images), model.embed_text(ids)
  for ours, theirs in [
    (pictures, expected.image_embeds),
    (texts, expected.text_embeds),
    (model.logits(pictures, texts), expected.logits_per_image),
  ]:
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)
