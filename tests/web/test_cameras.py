import math
from itertools import combinations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ml.errors import BadOptions
from tests.stored import api_client, upload
from webapp.analyses.models import Analysis
from webapp.cameras.survey import SurveyPoint, locate

YARD = [(-2, 4), (2, 4), (2, 9), (-2, 9)]
ZONE = {"name": "Edge", "pixels": [[0, 0], [50, 0], [50, 50]]}


def surveyed(ground):
    """What somebody with a tape measure would type, for a camera 3 m up that looks along y."""
    return [
        {
            "pixel": [80 + 100 * x / y, 10 + 300 / y],
            "to_a_m": math.dist((x, y), ground[0]) if index > 0 else None,
            "to_b_m": math.dist((x, y), ground[1]) if index > 1 else None,
        }
        for index, (x, y) in enumerate(ground)
    ]


def save(user, name="Gate", survey=None, **calibration):
    body = {"name": name, "survey": survey or [], "calibration": {"size": [160, 96], **calibration}}
    return api_client(user).post("/api/cameras", body, content_type="application/json")


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(3, 20)), min_size=4, max_size=7, unique=True))
def test_a_survey_gives_back_every_distance_on_the_ground(ground):
    assume(math.dist(*ground[:2]) > 1)
    points = locate([SurveyPoint(**point) for point in surveyed(ground)])
    for a, b in combinations(range(len(ground)), 2):
        assert math.dist(points[a].metres, points[b].metres) == pytest.approx(math.dist(ground[a], ground[b]), abs=1e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda survey: survey.pop(), "four or more"),
        (lambda survey: survey[1].update(to_a_m=None), "from B to A"),
        (lambda survey: survey[3].update(to_b_m=None), "from D to A and to B"),
        (lambda survey: survey[2].update(to_a_m=64), "A, B and C cannot all be right"),
        (lambda survey: [p.update(to_a_m=p["to_b_m"], to_b_m=p["to_a_m"]) for p in survey[2:]], "do not match"),
    ],
)
def test_a_slip_in_a_survey_is_named(change, cause):
    survey = surveyed(YARD)
    change(survey)
    with pytest.raises(BadOptions, match=cause):
        locate([SurveyPoint(**point) for point in survey])


def test_an_analysis_keeps_the_calibration_it_was_queued_with(owner, clip):
    camera = save(owner, survey=surveyed(YARD), zones=[ZONE]).json()
    analysis = upload(owner, clip, camera_id=camera["id"])
    assert save(owner, zones=[{**ZONE, "name": "Moved"}]).json()["id"] == camera["id"]
    assert api_client(owner).delete(f"/api/cameras/{camera['id']}").status_code == 204
    kept = Analysis.objects.get(pk=analysis.pk).options.calibration
    assert (kept.size, kept.zones[0].name, kept.points[1].metres) == ((160, 96), "Edge", (4, 0))


def test_another_teams_camera_and_one_of_another_shape_are_refused(owner, outsider, clip):
    url = f"/api/clips/{upload(owner, clip).clip_id}/analyses"
    for camera, cause in (
        (save(outsider, zones=[ZONE]), "no camera"),
        (save(owner, zones=[ZONE], size=[96, 160]), "shape"),
    ):
        assert cause in api_client(owner).post(url, {"camera_id": camera.json()["id"]}).json()["detail"]
    assert Analysis.objects.count() == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "neither ground points nor"),
        ({"name": " ", "zones": [ZONE]}, "name: "),
        ({"zones": [{"name": "a"}]}, "zones.1"),
    ],
)
def test_a_camera_that_cannot_work_is_refused(owner, fields, cause):
    assert cause in save(owner, **fields).json()["detail"]
    assert api_client(owner).get("/api/cameras").json() == []
