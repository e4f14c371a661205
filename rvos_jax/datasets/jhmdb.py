"""J-HMDB Sentences: one person in each clip, as PNG frames or an AVI file."""

import collections
import functools
import pathlib
from collections.abc import Callable, Iterable

import numpy as np
import scipy.io
from jaxtyping import Bool

from rvos_jax import video
from rvos_jax.datasets import files, listing, sentences
from rvos_jax.datasets.records import (
  Annotation,
  Annotations,
  Benchmark,
  Expression,
  VideoRecord,
  numbered_frames,
)
from rvos_jax.errors import InputError
from rvos_jax.masks import Mask

_OFFICIAL_SIZE = 928
# A clip's masks are one file. Keep those of the clips that threads are reading.
_CACHED_CLIPS = 16

_Masks = Bool[np.ndarray, "height width frames"]

LAYOUT = "puppet_mask/<action>/<video>/puppet_mask.mat"
USUAL_SPLITS = ("test",)


def find_splits(root: pathlib.Path) -> list[str]:
  return ["test"] if (root / "puppet_mask").is_dir() else []


def load(
  root: pathlib.Path, split: str, *, frame_list: pathlib.Path | None = None
) -> Benchmark:
  actions = _find_clips(root)
  sentence_file = root / "jhmdb_annotation.txt"
  expressions = read_sentences(sentence_file) if sentence_file.exists() else {}
  scored = read_frame_list(pathlib.Path(frame_list)) if frame_list else None
  read_masks = functools.lru_cache(_CACHED_CLIPS)(_read_masks)

  def read_video(name: str) -> VideoRecord:
    clip = pathlib.Path(actions[name], name)
    mask_file = root / "puppet_mask" / clip / "puppet_mask.mat"
    num_masks = _count_masks(mask_file)
    frame_names, source = _find_frames(root, clip, num_masks)
    if len(frame_names) < num_masks:
      raise InputError(
        f"{name} has {num_masks} masks but only {len(frame_names)} frames"
      )
    frames = range(num_masks) if scored is None else scored.get(name, ())
    if not frames or not set(frames) <= set(range(num_masks)):
      raise InputError(
        f"{frame_list} must list frames of {name} between 1 and {num_masks}"
      )
    return VideoRecord(
      name,
      frame_names,
      source,
      expressions.get(name, ()),
      _annotations(functools.partial(read_masks, mask_file), frames),
      categories={1: "person"},
      attributes=(actions[name],),
    )

  videos, missing = listing.present_and_missing(
    sorted({*expressions, *actions}),
    actions.__contains__,
    root=root,
    split=split,
  )
  return Benchmark("jhmdb", split, videos, read_video, missing, _OFFICIAL_SIZE)


def read_sentences(path: pathlib.Path) -> dict[str, tuple[Expression, ...]]:
  found: dict[str, tuple[Expression, ...]] = {}
  for _, (name,), text in sentences.read_sentence_table(path, ["video_id"]):
    earlier = found.get(name, ())
    found[name] = (*earlier, Expression(str(len(earlier)), text, (1,)))
  return found


def read_frame_list(path: pathlib.Path) -> dict[str, set[int]]:
  """The frames' positions in each clip, from rows of clip and PNG path."""
  frames = collections.defaultdict(set)
  with files.reading(path):
    for name, picture, *_ in files.read_json(path):
      frames[name].add(int(pathlib.PurePath(picture).stem) - 1)
  return dict(frames)


def _find_clips(root: pathlib.Path) -> dict[str, str]:
  """The action of each clip of which anything is on disk."""
  folders = [
    *files.visible(root, "puppet_mask/*/*/"),
    *files.visible(root, "Rename_Images/*/*/"),
  ]
  movies = files.visible(root, "ReCompress_Videos/*/*.avi")
  return {path.name: path.parent.name for path in folders} | {
    path.stem: path.parent.name for path in movies
  }


def _find_frames(
  root: pathlib.Path, clip: pathlib.Path, num_masks: int
) -> tuple[tuple[str, ...], pathlib.Path | tuple[pathlib.Path, ...] | None]:
  folder = root / "Rename_Images" / clip
  if pictures := files.pictures_by_stem(folder):
    # Masks go by position, so a gap would shift every later one.
    names = tuple(f"{number + 1:05d}" for number in range(len(pictures)))
    return names, files.frame_paths(folder, names)
  movie = root / "ReCompress_Videos" / f"{clip}.avi"
  if movie.exists():
    return video.open_video(movie).names, movie
  return numbered_frames(num_masks), None


def _count_masks(path: pathlib.Path) -> int:
  with (
    files.reading(path, scipy.io.matlab.MatReadError),
    path.open("rb") as file,
  ):
    shapes = {name: shape for name, shape, _ in scipy.io.whosmat(file)}
    # MATLAB drops a last axis of length 1.
    return (*shapes["part_mask"], 1)[2]


def _read_masks(path: pathlib.Path) -> _Masks:
  with files.reading(path, scipy.io.matlab.MatReadError):
    return np.atleast_3d(scipy.io.loadmat(path)["part_mask"]) != 0


def _annotations(
  read_masks: Callable[[], _Masks], frames: Iterable[int]
) -> Annotations:
  def read_frame(frame: int) -> Annotation:
    pixels = read_masks()[..., frame]
    height, width = pixels.shape
    return Annotation(height, width, {1: Mask.trimmed(pixels)})

  return Annotations((1,), tuple(sorted(frames)), read_frame)
