from itertools import count

import numpy as np
import pytest

from ml.vision import boxes, tracking
from ml.vision.detector import Detection
from ml.vision.motion import samples
from tests.ml.scenes import draw, film


def box_at(x, y):
    return np.array([x, y, x + 40, y + 90], float)


def follow(video, detect):
    """Track with a detector that is right whenever it answers, asked every sixth sample."""
    ids, tracks, recent = count(1), [], []
    for index, sample in enumerate(samples(video)):
        recent.append(sample.motion)
        for track in tracks:
            track.carry(sample.motion)
        if index % 6 == 0:
            found = [Detection(box, 0.99) for box in detect(sample.t)]
            matched = tracking.match(tracks, found, sample.rgb)
            for track, detection in matched.items():
                tracking.sight(track, detection, sample.rgb, alone=len(found) == len(tracks))
            tracks += [tracking.start(ids, each, sample.rgb, recent) for each in found if each not in matched.values()]
            recent = []
    return tracks


def test_ids_survive_a_crossing_in_which_one_hides_the_other(tmp_path):
    def places(t):
        return [(40 + 50 * t, 70), (240 - 50 * t, 75)]

    def detect(t):
        behind, front = (box_at(*place) for place in places(t))
        return [front] if boxes.iou(behind, front) > 0 else [behind, front]

    tracks = follow(film(tmp_path / "cross.mp4", lambda t: draw(blocks=places(t)), 4.1), detect)
    assert len(tracks) == 2
    for t in np.arange(0, 4, 0.1):
        for track, place in zip(tracks, places(t), strict=True):
            assert boxes.iou(track.box_at(t), box_at(*place)) > 0.55


def test_a_pan_leaves_a_standing_person_where_they_are(tmp_path):
    video = film(tmp_path / "pan.mp4", lambda t: draw(pan=80 * t, blocks=[(250, 80)]), 2.1)
    (track,) = follow(video, lambda t: [box_at(250 - 80 * t, 80)])
    _, path = track.steady(0, 2)
    assert np.ptp(path, axis=0) == pytest.approx(0, abs=6)


def test_a_newcomer_is_followed_back_to_before_they_were_found(tmp_path):
    video = film(tmp_path / "late.mp4", lambda t: draw(blocks=[(40 + 60 * t, 80)]), 1)
    (track,) = follow(video, lambda t: [box_at(40 + 60 * t, 80)] if t > 0.7 else [])
    assert track.times[0] < 0.5
    assert track.box_at(0.5) == pytest.approx(box_at(70, 80), abs=4)
