"""Both commands on a tiny copy of every benchmark."""

import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from rvos_jax.cli.main import main
from rvos_jax.datasets import load_benchmark
from tests import benchmark_fixtures as fixtures
from tests.evaluation.oracle import Oracle


class Copy:
  """A benchmark on disk, with an oracle in the place of the method."""

  def __init__(self, name, split, folder, install):
    self.root, self.out = folder / "root", folder / "out"
    self.truth = fixtures.WRITERS[name](self.root)[split]
    options = fixtures.reader_options(name)
    self.oracle = install(
      Oracle(load_benchmark(name, self.root, split, **options))
    )
    self.options = [f"--split={split}"] + [
      f"--{key.replace('_', '-')}={value}" for key, value in options.items()
    ]
    self.arguments = [name, f"--root={self.root}", *self.options]

  def evaluate(self, *options):
    command = ["evaluate", *self.arguments, f"--out={self.out}", *options]
    assert main(command) == 0
    return json.loads((self.out / "results.json").read_text())


@pytest.fixture
def copy_of(tmp_path, install):
  return lambda name, split: Copy(name, split, tmp_path, install)


@pytest.mark.parametrize(
  ("name", "split", "prompt", "queries", "samples", "column"),
  [
    ("davis2016", "val", "sentence", 1, 2, " T\n"),
    ("davis2017", "val", "sentence", 5, 10, "best-match J&F"),
    ("davis2017", "val", "mask", 3, 6, "best-match J&F"),
    ("a2d", "test", "sentence", 2, 5, "P@0.5"),
    ("a2d", "test", "box", 2, 5, "mAP"),
    ("jhmdb", "test", "sentence", 2, 6, "overall IoU"),
    ("ref-youtube-vos", "train", "sentence", 2, 6, "J&F"),
    ("mevis", "valid_u", "sentence", 2, 6, "J&F"),
    ("lingual-imagenet", "test", "sentence", 2, 4, "AUC"),
    ("saliency", "train", "box", 2, 2, "J&F"),
  ],
)
def test_an_oracle_scores_one(
  copy_of, score, capsys, name, split, prompt, queries, samples, column
):
  copy = copy_of(name, split)
  if name == "davis2016":
    # T needs the object in two consecutive frames that count.
    path = copy.root / "DAVIS/Annotations/480p/kite/00002.png"
    fixtures.write(path, fixtures.binary_image(fixtures.blob(1, 2)))
  report = copy.evaluate(f"--prompt={prompt}")
  assert column in capsys.readouterr().out
  overall, coverage = report["overall"], report["coverage"]
  assert (coverage["queries"], coverage["samples"]) == (queries, samples)
  assert overall["box_miou"] == 1
  assert overall.get("jf_mean") == (None if name == "lingual-imagenet" else 1)
  assert score(name, copy.root, copy.out, *copy.options)["overall"] == overall


@pytest.mark.parametrize(
  ("name", "split", "first_member"),
  [
    ("ref-youtube-vos", "train", "Annotations/herd/0/00010.png"),
    ("mevis", "valid_u", "shoal/0/00000.png"),
    ("davis2016", "train", "otter/00000.png"),
  ],
)
def test_archives_hold_0_and_255(copy_of, score, name, split, first_member):
  copy = copy_of(name, split)
  copy.evaluate()
  [path] = copy.out.glob("submission*.zip")
  [truth] = copy.truth.values()
  with zipfile.ZipFile(path) as archive:
    assert archive.namelist()[0] == first_member
    images = [np.array(Image.open(archive.open(n))) for n in archive.namelist()]
  expected = [
    255 * np.any([objects[k] for k in ids], axis=0)
    for _, ids in truth.sentences
    for objects in truth.masks.values()
  ]
  np.testing.assert_array_equal(images, expected)
  assert score(name, copy.root, path, *copy.options)["overall"]["j_mean"] == 1


@pytest.mark.parametrize(
  ("name", "split", "prompt", "frames"),
  [
    ("ref-youtube-vos", "valid", "sentence", 3),
    ("mevis", "valid", "sentence", 2),
    ("davis2017", "test-dev", "mask", 3),
  ],
)
def test_withheld_masks_give_an_archive_and_no_score(
  copy_of, refusal, name, split, prompt, frames
):
  copy = copy_of(name, split)
  assert "overall" not in copy.evaluate(f"--prompt={prompt}")
  with zipfile.ZipFile(copy.out / "submission.zip") as archive:
    assert len(archive.namelist()) == frames
  line = refusal("score", *copy.arguments, f"--predictions={copy.out}")
  assert "masks are withheld" in line


def test_only_listed_frames_are_written_and_none_after_them_made(
  copy_of, tmp_path
):
  copy = copy_of("jhmdb", "test")
  frame_list = tmp_path / "frames.json"
  fixtures.write(frame_list, [["hello_1", "hello_1/00002.png"]])
  copy.evaluate(f"--frame-list={frame_list}", "--videos=hello_1")
  assert copy.oracle.frames_made == 2
  assert list(copy.out.rglob("*.png")) == [
    copy.out / "masks/hello_1/0/00002.png"
  ]


def test_a_sentence_that_no_frame_annotates_is_named(copy_of):
  copy = copy_of("a2d", "test")
  for number in 2, 6:
    (
      copy.root / f"a2d_annotation_with_instances/-pair/{number:05d}.h5"
    ).unlink()
  coverage = copy.evaluate()["coverage"]
  assert coverage["not_scored"] == ["-pair/0 has no annotated frame"]


def test_a_thinned_copy_says_so(copy_of, capsys):
  copy_of("davis2016", "val").evaluate()
  assert "1 of 20 videos, with 4 of their 16 frames" in capsys.readouterr().out


@pytest.mark.parametrize(
  ("off", "on", "mode"),
  [(0, 255, "L"), (0, 1, "L"), (127, 128, "L"), (0, 7, "P"), (0, 255, "RGB")],
)
def test_forms_of_a_mask_of_one_object(copy_of, score, off, on, mode):
  copy = copy_of("saliency", "train")
  for name, truth in copy.truth.items():
    levels = np.where(truth.masks[0][1], on, off).astype(np.uint8)
    fixtures.write(
      copy.out / f"{name}.png", Image.fromarray(levels).convert(mode)
    )
  assert score("saliency", copy.root, copy.out)["overall"]["j_mean"] == 1


def test_faint_grey_levels_are_not_guessed_at(copy_of, refusal):
  copy = copy_of("saliency", "train")
  size = fixtures.WIDTH, fixtures.HEIGHT
  for name in copy.truth:
    fixtures.write(copy.out / f"{name}.png", Image.new("L", size, 40))
  line = refusal("score", *copy.arguments, f"--predictions={copy.out}")
  assert "has grey levels up to 40" in line
