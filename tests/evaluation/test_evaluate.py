import json
import os
import pathlib
import socket
import subprocess
import sys
import zipfile

import jax
import pytest
from PIL import Image

import rvos_jax
from rvos_jax.cli.main import main
from rvos_jax.datasets import load_benchmark
from tests.evaluation import scene
from tests.evaluation.oracle import Oracle


@pytest.fixture
def oracle(root, install):
  return install(Oracle(load_benchmark("davis2017", root)))


@pytest.fixture
def out(tmp_path):
  return tmp_path / "out"


@pytest.fixture
def command(root, out):
  return ["evaluate", "davis2017", f"--root={root}", f"--out={out}"]


def results(out):
  return json.loads((out / "results.json").read_text())


def videos_run(oracle):
  """The videos that were segmented since the last call."""
  names = [name for name, _ in oracle.calls]
  oracle.calls.clear()
  return names


def test_a_run_is_scored_and_recorded(oracle, command, root, out, score):
  assert main(command) == 0
  report = results(out)
  assert report["overall"]["jf_mean"] == 1
  assert report["settings"] == oracle.settings
  assert (report["format_version"], report["prompt"]) == (1, "sentence")
  assert report["protocol"] == "semi-supervised"
  assert report["versions"]["jax"] == jax.__version__
  assert report["coverage"]["missing_videos"] == ["absent"]
  assert score("davis2017", root, out)["objects"] == report["objects"]
  assert Image.open(out / "worst.jpg").format == "JPEG"


def test_a_video_takes_one_call_with_its_distinct_sentences(oracle, command):
  main([*command, "--videos", "pair", "still"])
  asked = [(name, [p.sentence for p in own]) for name, own in oracle.calls]
  assert asked == [
    ("pair", ["the dog on the left", "a lantern"]),
    ("still", ["a lantern", "a lamp"]),
  ]


def test_each_set_gets_an_archive_of_object_ids(oracle, command, out):
  main(command)
  with zipfile.ZipFile(out / "submission-annot2_full_video.zip") as archive:
    assert archive.namelist() == [
      f"{video}/{frame:05d}.png"
      for video, length in scene.VIDEOS.items()
      for frame in range(length)
    ]
    image = Image.open(archive.open("pair/00003.png"))
    assert image.mode == "P"
    assert sorted(image.getcolors()) == [(100, 2), (1700, 0)]


@pytest.mark.parametrize("kind", ["box", "mask"])
def test_true_prompts_start_where_the_object_appears(
  oracle, command, root, out, kind
):
  def delay(image, video, frame):
    return image * ((image != 2) | (frame >= 2))

  scene.write_masks(root / "Annotations/480p", delay)
  assert main([*command, f"--prompt={kind}"]) == 0
  _, prompts = oracle.calls[0]
  assert [prompt.frame for prompt in prompts] == [0, 2]
  assert all(getattr(prompt, kind) is not None for prompt in prompts)
  assert results(out)["overall"]["jf_mean"] == 1

  videos_run(oracle)
  scene.write_masks(root / "Annotations/480p")
  assert main([*command, f"--prompt={kind}"]) == 0
  assert videos_run(oracle) == ["pair"]


def test_an_interrupted_run_resumes(oracle, command, out):
  oracle.interrupt_at = 6
  assert main(command) == 130
  assert videos_run(oracle) == ["pair", "single"]
  assert not (out / "results.json").exists()
  oracle.interrupt_at = None
  assert main(command) == 0
  assert videos_run(oracle) == ["single", "still"]
  assert results(out)["overall"]["jf_mean"] == 1
  assert main([*command, "--protocol=all-frames"]) == 0
  assert videos_run(oracle) == []
  assert results(out)["protocol"] == "all-frames"


def test_changed_inputs_and_lost_masks_are_redone(
  oracle, install, command, root, out
):
  main(command)
  sentences = root / "davis_text_annotations/Davis17_annot1.txt"
  sentences.write_text(sentences.read_text().replace("the dog", "the cat"))
  oracle = install(Oracle(load_benchmark("davis2017", root)))
  main(command)
  assert videos_run(oracle) == ["pair"]

  (out / "masks/annot1/single/00002.png").unlink()
  picture = Image.effect_noise((60, 30), 50)
  picture.save(root / "JPEGImages/480p/still/00000.jpg")
  oracle.interrupt_at = oracle.frames_made + 3
  assert main(command) == 130
  assert videos_run(oracle) == ["single", "still"]
  # The earlier scores no longer describe these masks.
  assert {path.name for path in out.iterdir()} == {"done", "masks", "run.json"}


def test_other_settings_are_refused(oracle, command, out, refusal, monkeypatch):
  main(command)
  before = results(out)
  assert 'prompt was "sentence"' in refusal(*command, "--prompt=box")
  oracle.settings["weights"]["sha256"] = "def"
  assert 'weights.sha256 was "abc", and is now "def"' in refusal(*command)
  monkeypatch.setattr(rvos_jax, "__version__", "99")
  assert "rvos_jax_version" in refusal(*command)
  assert results(out) == before


def test_another_folder_is_left_alone(oracle, command, out, refusal):
  out.mkdir()
  (out / "results.json").write_text("mine")
  assert "not from rvos evaluate" in refusal(*command)
  assert [path.read_text() for path in out.iterdir()] == ["mine"]


def test_faults_are_found_before_any_work(oracle, command, root, out, refusal):
  assert "pass both" in refusal(*command, "--num-hosts=2")
  assert "pass both" in refusal(*command, "--num-hosts=2", "--host-index=2")
  (root / "davis_text_annotations").rename(root / "elsewhere")
  assert "has no sentences" in refusal(*command)
  (root / "JPEGImages").rename(root / "gone")
  assert "has no frames of pair" in refusal(*command, "--prompt=box")
  assert not out.exists()


def test_hosts_split_the_videos_and_the_last_scores(oracle, command, out):
  assert main([*command, "--num-hosts=2", "--host-index=1"]) == 0
  assert videos_run(oracle) == ["single"]
  assert not (out / "results.json").exists()
  assert main([*command, "--num-hosts=2", "--host-index=0"]) == 0
  assert videos_run(oracle) == ["pair", "still"]
  assert results(out)["coverage"]["queries"] == 7


_HOST = """
import functools, sys, jax
from rvos_jax.cli import evaluate, main
from rvos_jax.datasets import load_benchmark
from tests.evaluation.oracle import Oracle

address, index, root, *command = sys.argv[1:]
# The hosts exchange no arrays, so they need no socket but the loopback one.
jax.config.update("jax_cpu_collectives_implementation", None)
jax.distributed.initialize = functools.partial(
  jax.distributed.initialize, address, 2, int(index),
  coordinator_bind_address=address, cluster_detection_method="deactivate",
)
oracle = Oracle(load_benchmark("davis2017", root))
evaluate.build_segmenter = lambda args, progress: oracle
assert main.main([*command, "--distributed"]) == 0
print(*(name for name, _ in oracle.calls))
"""


def test_jax_distributed_assigns_the_shares(command, root, out):
  with socket.create_server(("127.0.0.1", 0)) as probe:
    address = f"127.0.0.1:{probe.getsockname()[1]}"
  hosts = [
    subprocess.Popen(
      [sys.executable, "-c", _HOST, address, str(index), root, *command],
      cwd=pathlib.Path(__file__).parents[2],
      env=os.environ | {"JAX_PLATFORMS": "cpu"},
      stdout=subprocess.PIPE,
      text=True,
    )
    for index in range(2)
  ]
  try:
    outputs = [host.communicate(timeout=120)[0] for host in hosts]
  finally:
    for host in hosts:
      host.kill()
  assert [text.splitlines()[-1] for text in outputs] == ["pair still", "single"]
  assert results(out)["coverage"]["queries"] == 7
