"""Runs only if RVOS_TORCHVISION_PYTHON names a Python that has torchvision."""

import os
import pathlib
import subprocess

import cv2
import numpy as np
import pytest

from rvos_jax.flow import choose_estimator
from rvos_jax.video import open_video

PYTHON = os.environ.get("RVOS_TORCHVISION_PYTHON")


@pytest.mark.skipif(not PYTHON, reason="RVOS_TORCHVISION_PYTHON is not set")
@pytest.mark.parametrize("size", ["large", "small"])
def test_flow_is_within_a_thousandth_of_a_pixel(size, tmp_path):
  cells = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
  scene = cv2.resize(cells, (400, 300), interpolation=cv2.INTER_CUBIC)
  # A grid of 30 rows is pooled to 15, 7 and 3, so odd sides are covered.
  frames = np.stack([scene[3 * t :, 7 * t :][:240, :320] for t in range(3)])
  np.save(tmp_path / "frames.npy", frames)
  script = pathlib.Path(__file__).with_name("torchvision_raft.py")
  subprocess.run([PYTHON, script, size, tmp_path], check=True)
  expected = np.load(tmp_path / "flow.npy")

  estimator = choose_estimator(tmp_path / "raft.pth")
  found = np.stack(list(estimator.forward_flows(open_video(frames))))
  error, peak = abs(found - expected).max(), abs(expected).max()
  print(f"raft_{size}: largest error {error:.1e} px, in flow up to {peak:.1f}")
  assert expected.std((0, 1, 2)).min() > 0.1
  assert error < 1e-3
