"""Groups queries as Khoreva et al. (2018) do in their tables 2 and 4."""

from collections.abc import Iterator, Sequence

from rvos_jax.evaluation import wording
from rvos_jax.evaluation.scoring import QueryScore


def group_scores(
  scores: Sequence[QueryScore],
) -> dict[str, dict[str, list[QueryScore]]]:
  """Returns the scores by trait, such as `length`, and by its value."""
  groups: dict[str, dict[str, list[QueryScore]]] = {}
  for score in scores:
    for trait, value in _traits(score):
      groups.setdefault(trait, {}).setdefault(value, []).append(score)
  return {
    trait: dict(sorted(values.items())) for trait, values in groups.items()
  }


def _traits(score: QueryScore) -> Iterator[tuple[str, str]]:
  record, query = score.files.record, score.query
  if sentence_set := score.files.folder.sentence_set:
    whole = sentence_set.endswith("full_video")
    yield "described", "full video" if whole else "first frame"
  if query.sentence:
    yield "length", wording.length_group(query.sentence)
    yield "spatial words", "yes" if wording.is_spatial(query.sentence) else "no"
    yield "verbs", "yes" if wording.has_verb(query.sentence) else "no"
  categories = (record.categories.get(k) for k in query.object_ids)
  if name := next(categories, None) or query.sentence:
    is_coco = wording.names_coco_class(name.replace("_", " "))
    yield "category", "COCO" if is_coco else "other"
  if record.annotations:
    count = len(record.annotations.object_ids)
    yield "objects", "1" if count == 1 else "2-3" if count <= 3 else ">3"
  for attribute in record.attributes:
    yield "attribute", attribute
