"""SigLIP as a `Matcher`."""

import functools
import os
from collections.abc import Sequence

import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Float
from PIL import Image

from rvos_jax.grounding.interfaces import Picture
from rvos_jax.grounding.tokenizer import SIGLIP_TOKENIZER_FILES, SiglipTokenizer
from rvos_jax.hub import find_model
from rvos_jax.models.siglip import load_siglip


class SiglipMatcher:
  """Takes one picture or text at a time, so that it has one shape for each."""

  def __init__(self, name: str | os.PathLike[str], *, dtype: DTypeLike):
    files = self._files = find_model(name, extra_files=SIGLIP_TOKENIZER_FILES)
    model = self._model = load_siglip(files, dtype=dtype)
    length = model.config.text_config.max_position_embeddings
    self._tokenizer = SiglipTokenizer(files, length=length)
    self.embed_text = functools.lru_cache(maxsize=8192)(self._embed_text)

  @property
  def settings(self) -> dict[str, str]:
    return {"name": self._files.name, "revision": self._files.revision}

  def logits(
    self, picture: Picture, texts: Sequence[str]
  ) -> Float[np.ndarray, " texts"]:
    image = self._embed_picture(picture)
    logits = [self._model.logits(image, self.embed_text(t)) for t in texts]
    return np.ravel(logits)

  def _embed_picture(self, picture: Picture) -> Float[Array, "1 e"]:
    size = (self._model.config.vision_config.image_size,) * 2
    resized = Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC)
    return self._model.embed_images(np.asarray(resized)[None])

  def _embed_text(self, text: str) -> Float[Array, "1 e"]:
    return self._model.embed_text(self._tokenizer(text)[None])
