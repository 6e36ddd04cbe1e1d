import cv2
import numpy as np
import pytest

from ml.vision import boxes
from ml.vision.foreground import Foreground
from ml.vision.motion import samples
from tests.ml.scenes import SIZE, draw, film


def test_a_pan_is_the_cameras_and_not_the_persons(tmp_path):
    video = film(tmp_path / "pan.mp4", lambda t: draw(pan=60 * t, blocks=[(200, 80)]), 1.5)
    for sample in list(samples(video))[1:]:
        box = np.array([200, 80, 240, 170]) - np.array([1, 0, 1, 0]) * 60 * (sample.t - sample.motion.step_s)
        assert sample.motion.camera[:, 2] == pytest.approx((-4, 0), abs=0.4)
        assert np.abs(sample.motion.shift(box)).max() < 0.4
        assert not sample.motion.cut


def test_somebody_who_moves_during_a_pan_keeps_their_own_motion(tmp_path):
    video = film(tmp_path / "both.mp4", lambda t: draw(pan=30 * t, blocks=[(100 + 75 * t, 80)]), 1)
    box = np.array([100.0, 80, 140, 170])
    for sample in list(samples(video))[1:]:
        assert sample.motion.shift(box)[0] == pytest.approx(5, abs=1)
        box = sample.motion.forward(box)
    assert box[0] == pytest.approx(100 + 45 * sample.t, abs=6)


def test_a_cut_is_found_at_its_frame(tmp_path):
    video = film(tmp_path / "cut.mp4", lambda t: draw(pan=20 * t, seed=int(t >= 1)), 2)
    assert [sample.t for sample in samples(video) if sample.motion.cut] == [0, 1]


@pytest.mark.parametrize("fps", [5, 25, 60])
def test_every_frame_belongs_to_one_sample(tmp_path, fps):
    found = list(samples(film(tmp_path / "still.mp4", lambda t: draw(), 1, fps)))
    assert [t for sample in found for t in sample.frame_times] == [round(i / fps, 3) for i in range(fps)]
    assert min(fps, 10) <= len(found) <= 17
    assert [sample.last for sample in found] == [False] * (len(found) - 1) + [True]


def test_a_picture_that_is_too_dark_or_blurred_says_so(tmp_path):
    pictures = [draw(), draw() // 4, draw() // 20, cv2.GaussianBlur(draw(), (0, 0), 8)]
    video = film(tmp_path / "poor.mp4", lambda t: pictures[round(t)], 4, fps=1)
    assert [sample.unusable for sample in samples(video)] == [None, None, "too dark to judge", "too blurred to judge"]


NOBODY = np.zeros((0, 4))


def test_somebody_who_lies_still_does_not_become_background():
    foreground, box = Foreground(SIZE), np.array([100, 80, 140, 170])
    foreground.blobs(draw(), 0, NOBODY)
    foreground.learn([], 0)
    for _ in range(40):
        blobs = foreground.blobs(draw(blocks=[(100, 80)]), 0, box)
        foreground.learn([box], 1.0)
    assert len(blobs) == 1
    assert blobs[0] == pytest.approx(box, abs=4)


def test_a_change_of_light_is_nobody():
    foreground = Foreground(SIZE)
    foreground.blobs(draw(), 0, NOBODY)
    foreground.learn([], 0)
    assert foreground.blobs((draw() * 0.75).astype(np.uint8), 0, NOBODY) == []


def test_the_empty_scene_is_learnt_after_somebody_filled_all_but_a_sliver_of_it():
    foreground = Foreground(SIZE)
    foreground.blobs(draw(), 0, NOBODY)
    foreground.learn([boxes.grown(np.array([0, 0, SIZE[0] - 2.5, SIZE[1] + 9]), 1 / 1.1)], 0)
    for _ in range(2):
        foreground.blobs(draw(), 0, NOBODY)
        foreground.learn([], 1)
    assert len(foreground.blobs(draw(blocks=[(100, 80)]), 0, NOBODY)) == 1
