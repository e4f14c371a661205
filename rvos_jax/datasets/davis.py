"""What DAVIS 2016 and 2017 share: the tree, and Khoreva et al.'s sentences."""

import collections
import pathlib
import re

from rvos_jax.datasets import files
from rvos_jax.datasets.records import Expression
from rvos_jax.datasets.sentences import clean_sentence
from rvos_jax.errors import InputError

_SENTENCE_FOLDER = "davis_text_annotations"
_MISSPELT_VIDEOS = {
  "clasic-car": "classic-car",
  "dog-scale": "dogs-scale",
  "motor-bike": "motorbike",
}


class Tree:
  """The `DAVIS` folder, given itself or the folder that holds it."""

  def __init__(self, root: pathlib.Path):
    self.root = files.first_existing(root / "DAVIS") or root

  def frames(self, video: str) -> pathlib.Path:
    return self.root / "JPEGImages/480p" / video

  def masks(self, video: str, kind: str = "Annotations") -> pathlib.Path:
    return self.root / kind / "480p" / video

  def has(self, video: str) -> bool:
    return self.frames(video).is_dir() or self.masks(video).is_dir()

  def splits(self, folder: str) -> list[str]:
    return [path.stem for path in files.visible(self.root / folder, "*.txt")]

  def read_expressions(self, year: int) -> dict[str, tuple[Expression, ...]]:
    """Every video's sentences, by annotator, then set, then object."""
    folders = [self.root / _SENTENCE_FOLDER]
    if self.root.resolve().name == "DAVIS":
      folders.append(self.root.resolve().parent / _SENTENCE_FOLDER)
    folder = files.first_existing(*folders) or folders[0]
    found = collections.defaultdict(list)
    for path in files.visible(folder, f"Davis{year % 100}_*.txt"):
      for video, expression in self._read_sentence_file(path):
        found[video].append(expression)
    return {
      video: tuple(
        sorted(items, key=lambda e: (e.annotator, e.full_video, e.object_ids))
      )
      for video, items in found.items()
    }

  def _read_sentence_file(
    self, path: pathlib.Path
  ) -> list[tuple[str, Expression]]:
    name = re.fullmatch(r"Davis\d+_(annot(\d+)(_full_video)?)", path.stem)
    if not name:
      raise InputError(
        f"{path}: a sentence file's name must end like _annot1.txt or"
        " _annot1_full_video.txt"
      )
    found: dict[tuple[str, int], Expression] = {}
    for place, line in files.read_lines(path):
      fields = re.fullmatch(r"(\S+)\s+(\d+)\s+(.+)", line)
      if not fields:
        raise InputError(f'{place}: expected VIDEO OBJECT_ID "SENTENCE"')
      video, object_id = fields[1], int(fields[2])
      if not self.has(video):
        video = _MISSPELT_VIDEOS.get(video, video)
      expression = Expression(
        id=f"{name[1]}-{object_id}",
        text=clean_sentence(fields[3], place),
        object_ids=(object_id,),
        annotator=int(name[2]),
        full_video=bool(name[3]),
      )
      if found.setdefault((video, object_id), expression) != expression:
        raise InputError(
          f"{place}: a second sentence for object {object_id} of {video};"
          " put it in another annotator's file"
        )
    if not found:
      raise InputError(f"{path} holds no sentences")
    return [(video, expression) for (video, _), expression in found.items()]
