"""The `saliency` architecture as a whole. test_training.py shows that it learns."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from ml.pipelines.saliency import Saliency, Seen
from ml.saliency.points import MIRRORED, body_points, centroid, contour_points
from ml.settings.saliency import SaliencySettings
from ml.training.windows import windows
from ml.types import Options
from tests.analysed import analyse_file
from tests.ml.figures import body, person
from tests.ml.scenes import film


def design(**chosen):
    return Saliency(SaliencySettings(**chosen), "cpu", Path())


@pytest.mark.parametrize(
    ("chosen", "shape"), [({}, (5, 65, 4)), ({"preset": "paper"}, (10, 65, 4)), ({"points": "body"}, (5, 15, 4))]
)
def test_a_window_is_key_points_by_frames_and_gets_a_score_for_each_label(tmp_path, chosen, shape):
    video = film(tmp_path / "walk.mp4", lambda t: person(x=120 + 60 * t), 0.4, fps=25)
    saliency = design(window_s=0.4, **chosen)
    (window,) = windows(video, saliency)
    points = saliency.features(window.values, None)["points"]
    assert points.shape == shape
    assert np.median(points[..., 2]) == pytest.approx(60 / 240, rel=0.3)
    assert saliency.network(3)({"points": torch.from_numpy(points[None])})[0].shape == (1, 3)


def test_frames_on_both_sides_of_a_cut_are_left_out():
    shot = [Seen(number / 25, number == 0, np.full((65, 4), number, np.float32)) for number in range(12)]
    points = design(preset="paper").features(shot, None)["points"]
    assert np.unique(points).tolist() == [3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize(("kind", "find"), [("contour", contour_points), ("body", body_points)])
def test_mirrored_points_are_the_points_of_the_mirrored_figure(kind, find):
    points, in_mirror = (find(mask) - centroid(mask) for mask in (body(left=0.7), body(right=0.7)))
    assert points[MIRRORED[kind]] * (-1, 1) == pytest.approx(in_mirror, abs=4)


def test_only_what_moves_is_labelled_and_segmented_frames_carry_the_overlay(tmp_path, trained):
    model = trained("saliency").model
    video = film(tmp_path / "late.mp4", lambda t: person(x=120 + 60 * max(t - 1.2, 0)), 2, fps=25)
    frames = analyse_file(video.path, model, model.load("cpu"), Options())["frames"]
    assert [frame["action"] is not None for frame in frames] == [False] * 26 + [True] * 24
    assert ["saliency" in frame for frame in frames] == [True, False] * 25
    assert all(frame["saliency"] is None for frame in frames[:30:2])
    assert all(frame["saliency"]["contour"] for frame in frames[34::2])
    assert len(json.dumps(frames[25:])) < 12_000
