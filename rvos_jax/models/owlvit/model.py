"""The detector: two towers, and heads for boxes, classes and objectness."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx, struct
from jaxtyping import Array, Float, Int, Real

from rvos_jax.layers.dense import Dense, Mlp, gelu, product
from rvos_jax.layers.norm import LayerNorm, unit
from rvos_jax.models.owlvit.config import OwlVitConfig
from rvos_jax.models.owlvit.towers import ImageTower, TextTower

_MEAN = 255 * np.array([0.48145466, 0.4578275, 0.40821073], np.float32)
_STD = 255 * np.array([0.26862954, 0.26130258, 0.27577711], np.float32)


class Detections(struct.PyTreeNode):
  """One box for each patch, ready to be scored against any text."""

  # x0, y0, x1, y1 as fractions of the square; they may reach outside it.
  boxes: Float[Array, "n 4"]
  # The probability of being any object. OWL-ViT has no such head, and says 1.
  objectness: Float[Array, " n"]
  embeddings: Float[Array, "n e"]
  shift: Float[Array, "n 1"]
  scale: Float[Array, "n 1"]

  def logits(self, queries: Float[Array, "q e"]) -> Float[Array, "n q"]:
    """Returns the logit of each box for each of `OwlVit.embed_text`'s rows."""
    cosines = product("ne,qe->nq", self.embeddings, queries, dtype=jnp.float32)
    return (cosines + self.shift) * self.scale


class OwlVit(nnx.Module):
  """Image and text meet only in `Detections.logits`, so each is read once."""

  def __init__(self, config: OwlVitConfig, *, rngs: nnx.Rngs):
    vision, text = config.vision_config, config.text_config
    width = vision.hidden_size
    self.config = config
    self.image_tower = ImageTower(vision, rngs=rngs)
    self.text_tower = TextTower(text, rngs=rngs)
    self.text_projection = Dense(
      text.hidden_size, config.projection_dim, use_bias=False, rngs=rngs
    )
    self.norm = LayerNorm(width, epsilon=vision.layer_norm_eps)
    self.box_head = Mlp((width, width, width, 4), activation=gelu, rngs=rngs)
    self.class_embedding = Dense(width, text.hidden_size, rngs=rngs)
    self.class_shift = Dense(width, 1, rngs=rngs)
    self.class_scale = Dense(width, 1, rngs=rngs)
    self.objectness_head = (
      Mlp((width, width, width, 1), activation=gelu, rngs=rngs)
      if config.has_objectness
      else None
    )

  def embed_text(self, tokens: Int[Array, "q l"]) -> Float[Array, "q e"]:
    """Returns a unit vector for each row of right-padded token ids."""
    return unit(self.text_projection(self.text_tower(tokens)))

  def detect(self, image: Real[Array, "size size 3"]) -> Detections:
    """Reads RGB from 0 to 255, as `framing.to_square` gives it."""
    tokens = self.image_tower((image - _MEAN) / _STD)
    features = self.norm(tokens[1:] * tokens[:1])
    grid = len(image) // self.image_tower.patch_size
    boxes = jax.nn.sigmoid(self.box_head(features) + _box_prior(grid))
    centre, size = boxes[:, :2], boxes[:, 2:]
    return Detections(
      boxes=jnp.concatenate([centre - size / 2, centre + size / 2], axis=1),
      objectness=self._objectness(features),
      embeddings=unit(self.class_embedding(features)),
      shift=self.class_shift(features),
      scale=jax.nn.elu(self.class_scale(features)) + 1,
    )

  def _objectness(self, features: Float[Array, "n d"]) -> Float[Array, " n"]:
    if self.objectness_head is None:
      return jnp.ones(len(features))
    return jax.nn.sigmoid(self.objectness_head(features)[:, 0])


def _box_prior(grid: int) -> Float[np.ndarray, "n 4"]:
  """Logits of a patch-sized box centred on each patch's far corner."""
  rows, columns = np.indices((grid, grid)).reshape(2, -1) + 1
  ones = np.ones_like(rows)
  prior = np.stack([columns, rows, ones, ones], axis=1) / grid
  return (np.log(prior + 1e-4) - np.log1p(1e-4 - prior)).astype(np.float32)
