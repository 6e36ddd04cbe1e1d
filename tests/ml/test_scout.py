"""When the whole picture is looked at, with a detector that finds the block where the scene put it."""

import cv2
import numpy as np
import pytest

from ml.vision.detector import Detection, Found
from ml.vision.motion import samples
from ml.vision.scout import Scout
from tests.ml.scenes import draw, film


class Seer:
    def __init__(self, place, batch=1, people=1, height=90):
        self.place, self.batch, self.t, self.batches = place, batch, 0, []
        self.boxes = [np.array([0, 0, 40.0, height]) + 45 * number for number in range(people)]

    def find(self, questions):
        self.batches.append(len(questions))
        people = [Detection(box + np.tile(self.place(self.t), 2), 1.0) for box in self.boxes]
        return [Found(people, [], []) for _ in questions]


def looks(tmp_path, place, others=lambda t: [], **seen):
    video, seer = film(tmp_path / "a.mp4", lambda t: draw(blocks=[place(t), *others(t)]), 4), Seer(place, **seen)

    def told():
        for sample in samples(video):
            seer.t = sample.t
            yield sample

    scanned = list(Scout(seer, "rgb").scans(told(), 30))
    assert [sample.t for sample, _ in scanned] == [sample.t for sample in samples(video)]
    return [sample.t for sample, scan in scanned if scan], seer


@pytest.mark.parametrize("sway", [0, 2])
def test_somebody_who_stays_where_they_are_is_seldom_looked_for(tmp_path, sway):
    times, _ = looks(tmp_path, lambda t: (100, 80 + sway * np.sin(11 * t)))
    assert times == pytest.approx([0, 1.5, 3, 4], abs=0.1)


@pytest.mark.parametrize("place", [lambda t: (20 + 60 * t, 80), lambda t: (100, 10 + 30 * t)], ids=["walks", "sinks"])
def test_somebody_who_gets_somewhere_is_looked_for_often(tmp_path, place):
    assert np.diff(looks(tmp_path, place)[0]).max() < 0.5


def test_a_newcomer_does_not_wait_for_the_clock(tmp_path):
    times, _ = looks(tmp_path, lambda t: (40, 80), lambda t: [(280 - 60 * (t - 2), 80)] if t > 2 else [])
    assert 2 < min(t for t in times if t > 1.6) < 2.4


@pytest.mark.parametrize(("people", "height", "wait_s"), [(2, 60, 0.4), (3, 60, 0.8), (3, 120, 0.4)])
def test_only_a_crowd_of_small_people_is_looked_at_less_often(tmp_path, people, height, wait_s):
    times, _ = looks(tmp_path, lambda t: (20 + 60 * t, 80), people=people, height=height)
    assert np.median(np.diff(times)) == pytest.approx(wait_s, abs=0.05)


def test_a_fall_in_a_crowd_does_not_wait(tmp_path):
    def scene(t):
        image, sunk = draw(blocks=[(100, 60)]), round(60 * min(t, 1))
        image[60 + sunk : 150, 100:140] = cv2.resize(image[60:150, 100:140], (40, 90 - sunk))
        image[60 : 60 + sunk, 100:140] = draw()[60 : 60 + sunk, 100:140]
        return image

    video, seer = film(tmp_path / "a.mp4", scene, 2), Seer(lambda t: (100, 60), people=3)
    times = [sample.t for sample, scan in Scout(seer, "rgb").scans(samples(video), 30) if scan]
    assert times[1] < 0.5


def test_frames_share_a_batch_where_the_detector_wants_that(tmp_path):
    times, seer = looks(tmp_path, lambda t: (20 + 60 * t, 80), batch=4)
    assert max(seer.batches) == 4 and np.diff(times).max() < 0.5
