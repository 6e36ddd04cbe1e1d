import json

import cv2
import numpy as np
import pytest

from ml.calibration import parse_calibration, read_calibration
from ml.errors import BadOptions
from ml.vision.ground import BODY_M, BodyScale, GroundPlane

SIZE = 1280, 720
MATRIX = np.array([[1500.0, 0, 640], [0, 1500, 360], [0, 0, 1]])
BARREL = np.array([-0.35, 0.1, 0, 0, 0])
TIMES = np.linspace(0, 2, 21)


def project(points, distortion=None):
    """A camera 4 m up, looking along y and 12 degrees down."""
    turn = np.array([np.radians(102), 0, 0])
    return cv2.projectPoints(np.array(points, float), turn, -cv2.Rodrigues(turn)[0] @ (0, 0, 4), MATRIX, distortion)[0][
        :, 0
    ]


def walk(start, metres_per_s, distortion=None):
    ground = np.add(start, np.outer(TIMES, metres_per_s))
    feet, head = (project(np.c_[ground, np.full(len(TIMES), z)], distortion) for z in (0, BODY_M))
    half = (feet[:, 1] - head[:, 1]) / 6
    return np.c_[feet[:, 0] - half, head[:, 1], feet[:, 0] + half, feet[:, 1]]


def calibration(lens=None, **more):
    metres = [(-3, 10), (3, 10), (6, 25), (-6, 25)]
    pixels = project([(*point, 0) for point in metres], lens).tolist()
    return {"points": [{"pixel": p, "metres": m} for p, m in zip(pixels, metres, strict=True)], **more}


@pytest.mark.parametrize("heading", [(1.5, 0), (0, 1.5), (-0.9, 1.2)])
def test_calibrated_speed_is_right_in_any_direction_through_a_distorting_lens(heading):
    lens = calibration(BARREL, camera_matrix=MATRIX.tolist(), distortion=[BARREL.tolist()])
    ground = GroundPlane(parse_calibration(lens), SIZE, (640, 360))
    assert ground.speed_kmh(TIMES, walk((1, 12), heading, BARREL) / 2) == pytest.approx(5.4, abs=0.02)


def test_a_calibration_fits_a_clip_of_another_size():
    ground = GroundPlane(parse_calibration(calibration(size=SIZE)), (640, 360), (640, 360))
    assert ground.speed_kmh(TIMES, walk((0, 15), (1, 0)) / 2) == pytest.approx(3.6, abs=0.02)


def test_somebody_above_the_horizon_has_no_speed():
    ground = GroundPlane(parse_calibration(calibration()), SIZE, SIZE)
    assert ground.speed_kmh(TIMES, np.tile([600.0, 0, 620, 20], (len(TIMES), 1))) is None


@pytest.mark.parametrize("heading", [(1.5, 0), (0, 1.5)])
def test_speed_from_body_size_is_near_the_truth(heading):
    scale = BodyScale(SIZE)
    for box in [*walk((0, 11), (0, 6)), *(path := walk((-1, 15), heading))]:
        scale.learn(box)
    assert scale.speed_kmh(TIMES, path, path[10, 3] - path[10, 1], True) == pytest.approx(5.4, rel=0.2)


def test_waving_an_arm_is_not_walking():
    path = np.tile([100.0, 100, 160, 300], (len(TIMES), 1)) + np.outer(TIMES, (0, -20, 50, 0))
    assert BodyScale(SIZE).speed_kmh(TIMES, path, 200, True) == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"points": calibration()["points"][:3]}, "four or more"),
        ({"points": [{"pixel": [i, i], "metres": [i, i * i]} for i in range(5)]}, "one line"),
        (calibration(distortion=[0.1, 0, 0, 0]), "needs camera_matrix"),
        ({"points": [{"pixel": [1, "far"], "metres": [0, 0]}]}, "points.1.pixel.2"),
        ({"zones": [{"name": "Track", "pixels": [[0, 0], [1, 1]]}]}, "zones.1.pixels"),
        ({}, "neither"),
    ],
)
def test_an_unusable_calibration_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadOptions, match=cause):
        parse_calibration(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_calibration_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "gate.json").write_text(json.dumps(calibration()).replace("pixel", "Pixel"), encoding)
    assert read_calibration(tmp_path / "gate.json") == parse_calibration(calibration())
