import json

import numpy as np
import pytest


def test_davis2016_agrees_with_the_leaderboard(real_data, score):
  root = real_data / "scoring/davis2016"
  published = json.loads((root / "published.json").read_text())
  report = score("davis2016", root, root / "predictions")

  rows = {row["video"]: row["per_frame"] for row in report["objects"]}
  assert rows.keys() == published["per_frame"].keys()
  for video, measures in published["per_frame"].items():
    for name, values in measures.items():
      np.testing.assert_allclose(
        rows[video][name.lower()], np.array(values, float), rtol=0, atol=0.001
      )
  for name, value in published["overall"].items():
    figure = report["overall"][f"{name[0].lower()}_{name[1:] or 'mean'}"]
    tolerance = 0.02 if name == "T" else 0.0005
    assert figure == pytest.approx(float(value), abs=tolerance), name


def test_davis2017_agrees_with_the_toolkit(real_data, score):
  root = real_data / "scoring/davis2017"
  rows = score("davis2017", root, root / "predictions")["objects"]
  np.testing.assert_allclose(
    [(row["j_mean"], row["f_mean"]) for row in rows],
    [(0.3442, 0.6798), (0.6067, 0.7777)],
    rtol=0,
    atol=0.00005,
  )
