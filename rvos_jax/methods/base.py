"""What `Segmenter` asks of a method."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, Protocol

from tqdm import tqdm

from rvos_jax.prompts import Prompt
from rvos_jax.results import FrameResult
from rvos_jax.video import Video

ProgressBar = Callable[..., tqdm]


class Method(Protocol):
  @property
  def settings(self) -> dict[str, Any]:
    """All that decides its results, in values that JSON holds."""

  def stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    """Refuses at once the prompts it cannot use, then yields every frame."""
