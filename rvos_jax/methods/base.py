"""What `Segmenter` asks of a method."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, Protocol

from tqdm.auto import tqdm

from rvos_jax.prompts import Prompt
from rvos_jax.results import FrameResult
from rvos_jax.spreading import is_spread, stop_if_asked
from rvos_jax.video import Video

ProgressBar = Callable[..., tqdm]


class MethodBar(tqdm):
  """Progress within a video, which is also where a spread video can stop."""

  def __init__(self, *items: Any, shown: bool, **options: Any):
    is_hidden = not shown or is_spread()
    super().__init__(*items, disable=is_hidden, leave=False, **options)

  def update(self, n: float | None = 1) -> bool | None:
    stop_if_asked()
    return super().update(n)


class Method(Protocol):
  @property
  def settings(self) -> dict[str, Any]:
    """All that decides its results, in values that JSON holds."""

  def stream(
    self, video: Video, prompts: Sequence[Prompt]
  ) -> Generator[FrameResult, None, None]:
    """Refuses at once the prompts it cannot use, then yields every frame."""
