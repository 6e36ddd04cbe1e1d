import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.actions.compressions import Compressions
from ml.actions.cpr import report
from ml.vision.motion import samples
from tests.ml.scenes import SIZE, draw, film


def compressions_in(video, looks_like_cpr=True):
    compressions = Compressions(SIZE)
    for sample in samples(video):
        compressions.see(sample, [])
        if sample.last:
            compressions.measure(sample.t, [])
        if looks_like_cpr:
            compressions.looks_like_cpr(sample.t - 2, sample.t, 0.9)
        compressions.settle([])
    return compressions


def pressing(per_min, pause=(0, 0), pan_per_s=0):
    def picture(t):
        depth = 0 if pause[0] <= t < pause[1] else 4 - 4 * np.cos(2 * np.pi * t * per_min / 60)
        return draw(pan_per_s * t, [(180, 70 + depth)])

    return picture


@pytest.mark.parametrize("per_min", [55, 110, 160])
def test_each_compression_is_timed_at_its_deepest(tmp_path, per_min):
    times = np.array(compressions_in(film(tmp_path / "cpr.mp4", pressing(per_min, pan_per_s=10), 8)).times_s)
    assert len(times) >= 8 * per_min / 60 - 2.5
    assert times * per_min / 60 % 1 == pytest.approx(0.5, abs=0.12)
    assert report(list(times), [], True)["rate_per_min"] == pytest.approx(per_min, abs=2)


@pytest.mark.parametrize(("seconds", "last_s"), [(4.27, 4.25), (4.0, 3.75)])
def test_a_clip_that_ends_on_the_way_down_counts_that_stroke(tmp_path, seconds, last_s):
    times = compressions_in(film(tmp_path / "cpr.mp4", pressing(120), seconds, 30)).times_s
    assert times[-1] == pytest.approx(last_s, abs=0.12)


def test_a_rhythm_in_a_scene_that_does_not_look_like_cpr_is_not_cpr(tmp_path):
    compressions = compressions_in(film(tmp_path / "bob.mp4", pressing(110), 5), looks_like_cpr=False)
    assert compressions.times_s == []
    assert compressions.unexplained == pytest.approx((200, 120), abs=60)


def test_a_bobbing_camera_is_not_cpr(tmp_path):
    video = film(tmp_path / "steps.mp4", lambda t: np.roll(draw(), round(6 * np.sin(11 * t)), axis=0), 5)
    assert compressions_in(video).times_s == []


def test_a_pause_in_the_picture_is_a_pause_in_the_report(tmp_path):
    compressions = compressions_in(film(tmp_path / "pause.mp4", pressing(120, pause=(4, 8)), 12))
    (pause,) = report(compressions.times_s, compressions.lost_s, True)["pauses"]
    assert (pause["start_s"], pause["end_s"]) == pytest.approx((3.75, 8.25), abs=0.15)


def test_time_out_of_view_is_not_a_pause():
    times = [*np.arange(0, 10.1, 0.5), *np.arange(30, 40.1, 0.5)]
    hidden, paused, both = (report(times, lost_s, True) for lost_s in ([10.2], [], [15.0]))
    assert (hidden["pauses"], hidden["not_observed"], hidden["fraction"]) == ([], [{"start_s": 10, "end_s": 30}], 1)
    assert (paused["pauses"], paused["not_observed"], paused["fraction"]) == ([{"start_s": 10, "end_s": 30}], [], 0.5)
    assert (both["pauses"], both["not_observed"]) == ([{"start_s": 10, "end_s": 15}], [{"start_s": 15, "end_s": 30}])
    assert hidden["rate_per_min"] == paused["rate_per_min"] == 120


def test_the_rate_is_not_judged_while_timing_is_assumed():
    times = [*np.arange(0, 10, 0.55), *np.arange(20, 30, 0.75)]
    assert report(times, [], True)["in_band"] == pytest.approx(0.5, abs=0.02)
    assert report(times, [], False)["in_band"] is None


@given(st.lists(st.floats(0.3, 20), min_size=3, max_size=40), st.lists(st.floats(0, 200), max_size=5))
def test_pauses_and_unobserved_time_never_overlap_or_hold_a_compression(steps, lost_s):
    found = report(np.cumsum(steps).tolist(), sorted(lost_s), True)
    spans = sorted((span["start_s"], span["end_s"]) for span in found["pauses"] + found["not_observed"])
    assert list(np.ravel(spans)) == sorted(np.ravel(spans))
    assert not any(start < t < end for start, end in spans for t in found["compressions_s"])
    assert found["fraction"] is None or 0 <= found["fraction"] <= 1
