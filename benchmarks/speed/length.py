"""Whether time grows linearly and memory stays flat, on a longer video.

The video plays back and forth, as H.264. The compilation cache is warm only if
`file_to_masks` or `first_mask` ran before; each side shows what it compiled.
"""

from collections.abc import Iterator

from benchmarks.speed import file_to_masks, inputs
from benchmarks.speed.side import Options, Side


def sides(options: Options) -> Iterator[Side]:
  for count in options.lengths:
    yield file_to_masks.segmenting(
      options,
      case=f"{inputs.describe(options)}, looped",
      name=f"rvos, {count} frames",
      video=inputs.video_file(options, count),
    )
