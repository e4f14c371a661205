"""What the tracker remembers of one object, in arrays of a fixed size."""

import jax.numpy as jnp
from flax import struct
from jaxtyping import Array, Float, Int

from rvos_jax.models.sam2.config import Sam2Config


class Memory(struct.PyTreeNode):
  """One frame's contribution to the bank."""

  tokens: Float[Array, "n m"]
  pointer: Float[Array, " d"]


class MemoryBank(struct.PyTreeNode):
  """Row 0 holds the prompted frame, and row k the frame k steps ago."""

  tokens: Float[Array, "frames n m"]
  pointers: Float[Array, "pointers d"]
  # Frames tracked since the prompt; later rows are still empty.
  steps: Int[Array, ""]
  # The age that the pointers' time code reads as 1.
  time_scale: Float[Array, ""]

  @classmethod
  def start(
    cls,
    prompted: Memory,
    config: Sam2Config,
    *,
    video_length: Int[Array, ""],
    frames: int | None = None,
  ) -> "MemoryBank":
    """`frames` may hold the bank below the model's own size."""

    def first_of(rows: int, row: Array) -> Array:
      return jnp.zeros((rows, *row.shape), row.dtype).at[0].set(row)

    pointers = config.max_object_pointers_in_encoder
    return cls(
      tokens=first_of(
        min(frames or config.num_maskmem, config.num_maskmem), prompted.tokens
      ),
      pointers=first_of(pointers, prompted.pointer),
      steps=jnp.int32(0),
      time_scale=jnp.float32(jnp.clip(video_length, 2, pointers) - 1),
    )

  def push(self, memory: Memory) -> "MemoryBank":
    """Adds the newest frame and forgets the oldest."""

    def shifted(rows: Array, row: Array) -> Array:
      return jnp.concatenate([rows[:1], row[None], rows[1:-1]])

    return self.replace(
      tokens=shifted(self.tokens, memory.tokens),
      pointers=shifted(self.pointers, memory.pointer),
      steps=self.steps + 1,
    )
