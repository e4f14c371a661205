"""1, 4 and 16 sentences on one video: following their objects, and choosing.

Following is timed as in `tracker`, whose runs serve for one object.
"""

from collections.abc import Iterator

from benchmarks.speed import file_to_masks, inputs, tracker
from benchmarks.speed.side import Options, Side

_COUNTS = 1, 4, 16
_THINGS = "person", "bike", "tree", "helmet", "shirt", "wheel"
_FORMS = "the {}", "the {} on the left", "a green {}", "the largest {}"
_CHOOSING_FRAMES = 8


def sides(options: Options) -> Iterator[Side]:
  for count in _COUNTS:
    case = f"following {count}, {inputs.describe(options)}, seconds a frame"
    yield tracker.ours(options, case, "default", objects=count)
    yield from tracker.smaller_peers(options, case, count)

  models = inputs.models(options)
  others = [form.format(thing) for form in _FORMS for thing in _THINGS]
  frames = min(_CHOOSING_FRAMES, options.frames or _CHOOSING_FRAMES)
  yield Side(
    case=f"choosing for {_COUNTS[-1]}, on the first {frames} frames",
    name="rvos",
    function="segmenting:choose",
    arguments={
      "video": inputs.video_file(options, frames),
      "sentences": [others.pop(), options.sentence, *others],
      "counts": _COUNTS,
      "models": models,
    },
    cache=file_to_masks.CACHE,
  )
