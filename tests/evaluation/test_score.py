import shutil

import numpy as np
import pytest
from PIL import Image

from rvos_jax.export.palette import write_labels
from tests.evaluation import scene


@pytest.fixture
def masks(tmp_path):
  return tmp_path / "predictions"


@pytest.fixture
def refused(refusal, root, masks):
  def run(*options):
    paths = f"--root={root}", f"--predictions={masks}"
    return refusal("score", "davis2017", *paths, *options)

  return run


def j_by_object(report):
  return {
    (r["video"], *r["object_ids"]): r["j_mean"] for r in report["objects"]
  }


def test_objects_weigh_equally_and_samples_by_count(root, masks, score):
  def shift_single(image, video, frame):
    return np.roll(image, 5, axis=1) if video == "single" else image

  report = score("davis2017", root, scene.write_masks(masks, shift_single))
  # One of four objects, and one of six samples, overlaps 50 of 150 pixels.
  expected = {
    "j_mean": (3 + 1 / 3) / 4,
    "j_recall": 3 / 4,
    "box_miou": (3 + 1 / 3) / 4,
    "mean_iou": (5 + 1 / 3) / 6,
    "overall_iou": 550 / 650,
    "map": 5 / 6,
  }
  assert {k: report["overall"][k] for k in expected} == pytest.approx(expected)


def test_the_protocol_decides_whether_the_ends_count(root, masks, score):
  scene.write_masks(masks, lambda image, video, frame: image * (frame > 0))
  assert j_by_object(score("davis2017", root, masks)) == {
    ("pair", 1): 1,
    ("pair", 2): 1,
    ("single", 1): 1,
    ("still", 1): 0,
  }
  report = score("davis2017", root, masks, "--protocol=all-frames")
  assert report["protocol"] == "all-frames"
  assert list(j_by_object(report).values()) == [3 / 4, 3 / 4, 2 / 3, 0]


def test_void_is_background_or_ignored(root, masks, score):
  truth = scene.labels("still", 0)
  truth[15:25, 5:15] = 255
  write_labels(root / "Annotations/480p/still/00000.png", truth)
  scene.write_masks(masks)
  write_labels(masks / "still/00000.png", np.uint8(truth > 0))
  for protocol, expected in ("semi-supervised", 0.5), ("all-frames", 1):
    options = "--videos=still", f"--protocol={protocol}"
    overall = score("davis2017", root, masks, *options)["overall"]
    assert overall["j_mean"] == expected
    assert (overall["f_mean"] == 1) == (expected == 1)


def test_the_truth_scores_one_with_its_void(root, score):
  folder = root / "Annotations/480p"
  for video, keep in ("pair", 1), ("single", 0):
    truth = scene.labels(video, 1) * keep
    truth[:3] = 255
    write_labels(folder / video / "00001.png", truth)
  assert score("davis2017", root, folder)["overall"]["jf_mean"] == 1


def test_only_the_best_match_forgives_a_swap(root, masks, score):
  report = score("davis2017", root, scene.write_masks(masks, scene.swapped))
  assert report["overall"]["jf_mean"] == 0.5
  assert report["overall"]["best_match_jf_mean"] == 1


def test_all_frames_matches_the_unsupervised_objects(root, masks, score):
  def add_object(image, video, frame):
    image = scene.swapped(image, video, frame)
    image[:3, :3] = 3 * (video == "pair")
    return image

  scene.write_masks(root / "Annotations_unsupervised/480p", add_object)
  scene.write_masks(masks)
  report = score("davis2017", root, masks, "--protocol=all-frames")
  assert report["best_match_truth"] == "Annotations_unsupervised"
  assert report["overall"]["j_mean"] == 1
  assert report["overall"]["best_match_j_mean"] == pytest.approx(4 / 5)
  assert score("davis2017", root, masks)["overall"]["best_match_j_mean"] == 1


def test_sentence_sets_are_scored_apart_and_averaged(
  root, masks, score, capsys
):
  scene.write_masks(masks / "annot1", scene.swapped)
  scene.write_masks(masks / "annot2_full_video")
  report = score("davis2017", root, masks, "--breakdown")

  sets = report["sentence_sets"]
  assert [row["j_mean"] for row in sets.values()] == [0.5, 1]
  assert report["overall"]["j_mean"] == 0.75
  assert report["coverage"]["not_scored"] == [
    "object 1 of pair has no sentence in annot2_full_video"
  ]
  printed = capsys.readouterr().out
  assert "3 of 30 videos" in printed
  assert "object 1 of pair has no sentence" in printed
  lines = [" ".join(line.split()) for line in printed.splitlines()]
  for start in (
    "annot1 4 0.500",
    "overall 7 0.750",
    "described: full video 3 1.",
  ):
    assert any(line.startswith(start) for line in lines), start


def test_breakdown(root, masks, score):
  scene.write_masks(masks, scene.swapped)
  report = score("davis2017", root, masks, "--sentence-sets=annot1")
  assert {
    trait: {name: (row["queries"], row["j_mean"]) for name, row in rows.items()}
    for trait, rows in report["breakdown"].items()
  } == {
    "described": {"first frame": (4, 0.5)},
    "length": {"short": (2, 0.5), "medium": (1, 0), "long": (1, 1)},
    "spatial words": {"yes": (1, 0), "no": (3, 2 / 3)},
    "verbs": {"yes": (1, 1), "no": (3, 1 / 3)},
    "category": {"COCO": (2, 0.5), "other": (2, 0.5)},
    "objects": {"1": (2, 1), "2-3": (2, 0)},
  }


def test_a_zip_is_read_like_its_folder(root, masks, score):
  scene.write_masks(masks / "Annotations", scene.swapped)
  archive = shutil.make_archive(masks, "zip", masks)
  assert score("davis2017", root, archive)["overall"]["j_mean"] == 0.5


def test_masks_of_rvos_segment_are_found(root, masks, score):
  shutil.copytree(root / "Annotations/480p/pair", masks / "pair/masks")
  report = score("davis2017", root, masks, "--videos=pair")
  assert report["overall"]["j_mean"] == 1
  assert report["coverage"]["videos"] == 1


def test_0_and_255_serve_for_one_object_only(root, masks, score, refused):
  scene.write_masks(masks, lambda image, *_: np.uint8(image > 0) * 255)
  report = score("davis2017", root, masks, "--videos", "single", "still")
  assert report["overall"]["j_mean"] == 1
  assert "pair/00001.png has the label 255" in refused()


@pytest.mark.parametrize(
  ("damage", "message"),
  [
    (lambda path: path.unlink(), "No such file"),
    (lambda path: path.write_bytes(path.read_bytes()[:60]), "not a whole"),
    (lambda path: Image.new("L", (30, 60)).save(path), "is 30x60, but its"),
    (lambda path: Image.new("L", (60, 30), 3).save(path), "has the label 3"),
  ],
)
def test_a_bad_prediction_is_named(masks, refused, tmp_path, damage, message):
  path = scene.write_masks(masks) / "pair/00002.png"
  damage(path)
  line = refused(f"--json={tmp_path}/scores.json")
  assert str(path) in line
  assert message in line
  assert not (tmp_path / "scores.json").exists()


def test_a_damaged_annotation_is_named(root, masks, refused):
  scene.write_masks(masks)
  (root / "Annotations/480p/pair/00001.png").write_bytes(b"junk")
  assert "Annotations/480p/pair/00001.png" in refused()


def test_wrong_folders_and_names_are_refused(masks, refused):
  assert "neither a folder nor a zip" in refused()
  masks.mkdir()
  assert "no predictions for any of the videos" in refused()
  scene.write_masks(masks)
  assert "no video 'absent'" in refused("--videos=absent")
  assert "no sentence set 'annot3'" in refused("--sentence-sets=annot3")
  assert "no folder for each" in refused("--sentence-sets", *scene.SENTENCES)
  assert "must be a .jpg or a .png" in refused("--contact-sheet=sheet.txt")
  assert f"cannot write to {masks}" in refused(f"--json={masks}")
  shutil.rmtree(masks / "single")
  assert f"no predictions in {masks}/single" in refused()


def test_the_contact_sheet_starts_with_the_worst_case(root, masks, score):
  def lower_still(image, video, frame):
    return np.roll(image, 15, axis=0) if video == "still" else image

  sheet = masks / "sheet.png"
  scene.write_masks(masks, lower_still)
  score("davis2017", root, masks, f"--contact-sheet={sheet}")
  # Panels are eight times the frame's size, under a header of 60 pixels.
  pixels = np.array(Image.open(sheet)).astype(int)[60:]
  greenness = pixels[..., 1] - pixels[..., 0]
  assert greenness[10 * 8, 10 * 8] > 50
  assert greenness[25 * 8, (60 + 10) * 8] < -50
  assert greenness[25 * 8, 10 * 8] == greenness[10 * 8, (60 + 10) * 8] == 0
