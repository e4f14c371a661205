import re
import shutil

import numpy as np
import pytest

from rvos_jax.datasets import BENCHMARKS, load_benchmark
from rvos_jax.errors import InputError
from tests import benchmark_fixtures as fixtures

CAR_MASK = "DAVIS/Annotations/480p/classic-car/00002.png"
DAVIS_SENTENCES = "davis_text_annotations/Davis17_annot1.txt"
PUPPET = "puppet_mask/wave/hello_1/puppet_mask.mat"
H5 = "a2d_annotation_with_instances/-pair/00004.h5"
YOUTUBE_INDEX = "meta_expressions/train/meta_expressions.json"


def failure(name, root):
  """The one-line message from reading all of a split that has masks."""
  split = "train" if name == "ref-youtube-vos" else None
  options = fixtures.reader_options(name)
  with pytest.raises(InputError) as caught:
    for record in load_benchmark(name, root, split, **options):
      list(record.annotations.read())
  assert "\n" not in str(caught.value)
  return str(caught.value)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_wrong_root_is_named(name, tmp_path):
  assert f"{tmp_path} is not the root of {name}" in failure(name, tmp_path)
  assert "typo is not a folder" in failure(name, tmp_path / "typo")


@pytest.mark.parametrize(
  ("arguments", "options", "message"),
  [
    (["davis"], {}, "unknown benchmark 'davis'"),
    (["lingual-imagenet"], {}, "give --box-format xyxy or xywh"),
    (["saliency", "val"], {}, "no split 'val', only train"),
    (["saliency"], {"box_format": "xywh"}, "saliency takes no box format"),
  ],
)
def test_wrong_arguments(arguments, options, message, tmp_path):
  fixtures.write_saliency(tmp_path)
  fixtures.write_lingual_imagenet(tmp_path)
  with pytest.raises(InputError, match=message):
    load_benchmark(arguments[0], tmp_path, *arguments[1:], **options)


@pytest.mark.parametrize(
  ("name", "path"),
  [
    ("davis2016", "DAVIS/Annotations/480p/kite/00003.png"),
    ("davis2016", "DAVIS/JPEGImages/480p/kite/00003.jpg"),
    ("davis2017", CAR_MASK),
    ("davis2017", "DAVIS/JPEGImages/480p/classic-car/00002.jpg"),
    ("a2d", "a2d_annotation.txt"),
    ("a2d", "a2d_annotation_with_instances/-pair"),
    ("jhmdb", PUPPET),
    ("jhmdb", "Rename_Images/wave/hello_1/00002.png"),
    ("ref-youtube-vos", "train/Annotations/herd/00015.png"),
    ("mevis", "valid_u/mask_dict.json"),
    ("lingual-imagenet", "vid_7/img/000004.jpg"),
    ("lingual-imagenet", "ImageNet_sentences/vid_7.txt"),
    ("saliency", "MSRA10K_Imgs_GT/Imgs/75.png"),
    ("saliency", "MSRA10K_Imgs_GT/Imgs/75.jpg"),
  ],
)
def test_a_missing_file_is_named(name, path, tmp_path):
  fixtures.WRITERS[name](tmp_path)
  path = tmp_path / path
  shutil.rmtree(path) if path.is_dir() else path.unlink()
  message = failure(name, tmp_path)
  assert path.stem in message
  assert str(path.parent) in message


@pytest.mark.parametrize("kept", [0, 0.2, 0.7])
@pytest.mark.parametrize(
  ("name", "path"),
  [
    ("davis2016", "DAVIS/Annotations/db_info.yml"),
    ("davis2017", CAR_MASK),
    ("a2d", H5),
    ("jhmdb", PUPPET),
    ("ref-youtube-vos", YOUTUBE_INDEX),
    ("mevis", "valid_u/mask_dict.json"),
    ("lingual-imagenet", "vid_7/groundtruth_rect.txt"),
  ],
)
def test_a_truncated_file_is_named(name, path, kept, tmp_path):
  fixtures.WRITERS[name](tmp_path)
  data = (tmp_path / path).read_bytes()
  (tmp_path / path).write_bytes(data[: int(kept * len(data))])
  assert str(tmp_path / path) in failure(name, tmp_path)


@pytest.mark.parametrize(
  ("name", "path", "old", "new", "message"),
  [
    ("davis2017", DAVIS_SENTENCES, "car 2", "car 9", "refers to object 9"),
    ("davis2017", DAVIS_SENTENCES, "car 2", "car 11", "line 2: a second"),
    ("davis2017", DAVIS_SENTENCES, "car 2", "car", "line 2: expected VIDEO"),
    ("davis2017", DAVIS_SENTENCES, "a driver", "", "line 2: .* is empty"),
    ("davis2017", "DAVIS/ImageSets/2017/val.txt", "car", "bus", "none of the"),
    ("a2d", "a2d_annotation.txt", ",0,", ",one,", "line 2: .* 'one'"),
    ("a2d", "Release/videoset.csv", ",3,1", ",3,7", "csv, line 1: expected"),
    ("jhmdb", "jhmdb_annotation.txt", ",", ";", "line 1: expected the header"),
    ("jhmdb", "jhmdb_annotation.txt", ",a waver", "", "line 3: expected"),
    ("ref-youtube-vos", YOUTUBE_INDEX, "obj_id", "id", "no entry 'obj_id'"),
    ("ref-youtube-vos", YOUTUBE_INDEX, '"1":', '"..":', "cannot name a file"),
    ("mevis", "valid_u/mask_dict.json", "null, ", "", "2 masks for 3 frames"),
    ("mevis", "valid_u/mask_dict.json", "48]", "47]", "do not fill 47x32"),
    ("lingual-imagenet", "test.txt", "3 4", "3 3", "2 boxes for 1 frames"),
  ],
)
def test_a_wrong_entry_is_explained(name, path, old, new, message, tmp_path):
  fixtures.WRITERS[name](tmp_path)
  path = tmp_path / path
  path.write_text(path.read_text().replace(old, new))
  assert re.search(message, failure(name, tmp_path))


@pytest.mark.parametrize(
  ("name", "path", "message"),
  [
    ("a2d", "Release/clips320H/-pair.mp4", "00006.h5 is past the 2 frames"),
    ("jhmdb", "ReCompress_Videos/run/Go!_[v1.2]_0.avi", "3 masks but only 2"),
  ],
)
def test_a_clip_shorter_than_its_masks(name, path, message, tmp_path):
  fixtures.WRITERS[name](tmp_path)
  fixtures.write_movie(tmp_path / path, 2)
  assert message in failure(name, tmp_path)


@pytest.mark.parametrize(
  ("name", "path"),
  [("davis2017", DAVIS_SENTENCES), ("jhmdb", "jhmdb_annotation.txt")],
)
def test_an_empty_sentence_file_is_named(name, path, tmp_path):
  fixtures.WRITERS[name](tmp_path)
  (tmp_path / path).write_text("\n")
  assert failure(name, tmp_path) == f"{tmp_path / path} holds no sentences"


def test_black_and_white_masks_are_not_taken_for_void(tmp_path):
  fixtures.write_davis2017(tmp_path)
  for path in (tmp_path / CAR_MASK).parent.iterdir():
    fixtures.write(path, fixtures.binary_image(np.eye(8, dtype=bool)))
  assert "number the objects from 1" in failure("davis2017", tmp_path)
