"""The default model on real footage. These clips are among those that its thresholds were tuned on."""

import json
from collections import defaultdict

import cv2
import numpy as np
import pytest

from ml.calibration import parse_calibration
from ml.video.decode import Video
from tests.benchmarks.inputs import H264, HD, street, write_generated
from tests.benchmarks.outside import score, truth
from tests.ml.scenes import film

# A few seconds for each kind of target.
QUICK = {
    *("adl-01", "fall-11", "fall-19", "s1_adl_16", "s3_fall_01", "s3_fall_16"),
    *("nurse-checks-response", "home-practice-front", "osu-close", "red-shirt-manikin", "first-aiders-walking"),
    *("carrying-rubble-stretcher", "oxygen-bvm-floor", "injection-forearm-syringe", "bandaging-nurse-leg"),
    *("ironbow-lying-1", "ironbow-standing-3", "rest_slumponfloor"),
}


def excerpt(source, path, seconds, change=lambda image, t: image):
    video = Video(source)
    images = []
    for picture in video.pictures():
        if picture.t >= seconds:
            break
        images.append(picture.rgb(video.size))
    fps = round(video.fps)
    return film(path, lambda t: np.ascontiguousarray(change(images[round(t * fps)], t)), len(images) / fps, fps).path


def events(result, label):
    return [event for event in result["events"] if event["label"] == label]


def test_a_quick_subset_meets_the_targets(footage, analyse, tmp_path):
    seen = defaultdict(list)
    for clip in truth():
        if (path := footage / clip["file"]).stem in QUICK:
            (tmp_path / f"{path.stem}.json").write_text(json.dumps(analyse(path)))
            for key, value in score().observe(clip, footage, tmp_path):
                seen[key.split()[0]].append(value)
    figures = {key: score().summarise(key, values) for key, values in seen.items()}
    assert len(figures) >= 13
    assert {key: value for key, value in figures.items() if not score().meets(key, value)} == {}


def test_tracks_speeds_cars_and_a_danger_zone_in_a_street(footage, analyse, tmp_path):
    street, seconds = footage / "tracking", 14
    lawn = {"name": "Lawn", "pixels": [[0, 400], [300, 400], [300, 576], [0, 576]]}
    road = {"name": "Road", "pixels": [[640, 250], [768, 250], [768, 440], [640, 440]]}
    calibration = parse_calibration(
        json.loads((street / "pets.calibration.json").read_text()) | {"zones": [lawn, road]}
    )
    result = analyse(excerpt(street / "pets.mp4", tmp_path / "a.mp4", seconds), "people", calibration=calibration)
    (tmp_path / "a.json").write_text(json.dumps(result))
    rows = np.loadtxt(street / "pets.txt", delimiter=",")
    figures = score().match_tracks(rows[rows[:, 0] <= seconds * 7], 7, score().Result(tmp_path / "a.json"), 0.5)
    # This stretch is the hardest of the clip: three people meet behind a sign.
    assert figures["found"] > 0.8 and figures["idf1"] > 0.7 and figures["speed_error"] < 0.6
    assert result["speeds"] == "calibrated" and not events(result, "lying")
    assert {event["zone"] for event in events(result, "danger_zone")} == {"Road"}
    assert all(car["box"][3] < 130 for car in result["frames"][50]["cars"])


def test_somebody_down_who_is_lost_from_view_stays_in_the_event_without_a_box(footage, analyse, tmp_path):
    def smoke_from_4_s(image, t):
        thickness = np.clip(t - 4, 0, 1) * (np.arange(len(image)) > len(image) * 0.6)[:, None, None]
        return (image * (1 - thickness) + 150 * thickness).astype(np.uint8)

    result = analyse(excerpt(footage / "home" / "s1_fall_15.mp4", tmp_path / "a.mp4", 6, smoke_from_4_s), "people")
    (down,) = events(result, "lying")
    assert (down["status"], down["end_s"]) == ("likely", result["clip"]["duration_s"])
    assert 4 < down["last_seen_s"] < 5.3
    assert result["frames"][-1]["people"] == []


def test_a_walker_who_passes_behind_others_is_not_taken_for_somebody_down(footage, analyse, tmp_path):
    result = analyse(write_generated(tmp_path / "street.mp4", 6, HD, H264, street()), "people")
    assert len(result["frames"][-1]["people"]) >= 4 and not events(result, "lying")


def test_a_photograph_shows_everybody_who_is_down(footage, analyse, tmp_path):
    *_, last = Video(footage / "home" / "s1_fall_15.mp4").pictures()
    cv2.imwrite(tmp_path / "four.png", np.tile(last.rgb((480, 360))[180:, :, ::-1], (2, 2, 1)))
    result = analyse(tmp_path / "four.png")
    assert len(events(result, "lying")) == 4 and result["main_action"] == "lying"
    assert "moved" not in result["events"][0] and not {"cpr", "running"} & set(result["looked_for"])


def test_somebody_getting_cpr_is_attended_and_somebody_alone_in_the_shot_before_is_not(footage, analyse):
    result = analyse(footage / "awkward" / "clean.mp4")
    alone, *_, close_up = events(result, "lying")
    assert 1.9 < alone["start_s"] < 3 and abs(result["cpr"]["rate_per_min"] - 106) <= 3
    assert (alone["end_s"], alone["attended"], close_up["attended"]) == (5, False, True)


def test_a_pan_does_not_make_a_standing_person_walk(footage, analyse, tmp_path):
    first = next(Video(footage / "home" / "s3_fall_15.mp4").pictures()).rgb((1280, 720))
    video = film(tmp_path / "pan.mp4", lambda t: first[:, round(240 - 200 * np.cos(2 * t)) :][:, :800].copy(), 3)
    people = [person for frame in analyse(video.path, "people")["frames"] for person in frame["people"]]
    assert len(people) > 35 and {person["label"] for person in people} == {"standing"}
    assert np.ptp([person["box"][0] for person in people]) > 300


def test_many_people_running_at_once_raise_an_event(footage, analyse, tmp_path):
    jogger = footage / "gait" / "person01_jogging_d3.avi"
    alone = analyse(excerpt(jogger, tmp_path / "one.mp4", 2), "people")
    crowd = analyse(excerpt(jogger, tmp_path / "six.mp4", 2, lambda image, t: np.tile(image, (2, 3, 1))), "people")
    assert events(alone, "running") and not events(alone, "crowd_running")
    assert events(crowd, "crowd_running")


@pytest.mark.parametrize(("polarity", "view"), [(lambda image: image, "inverted"), (np.invert, "grey")])
def test_white_hot_and_black_hot_footage_both_show_the_person(polarity, view, footage, analyse, tmp_path):
    path = excerpt(footage / "thermal" / "whitehot-camp.mp4", tmp_path / "a.mp4", 5, lambda image, t: polarity(image))
    result = analyse(path, "people")
    assert result["view"] == view
    assert np.mean([len(frame["people"]) == 1 for frame in result["frames"] if frame["t"] > 1]) > 0.8


def test_describe_finds_a_typed_label_where_it_is_and_none_of_the_others(footage, analyse):
    labels = "chest compressions on a manikin", "a dog catching a ball", "a burning house"
    result = analyse(footage / "awkward" / "clean.mp4", "describe", labels=labels)
    assert {event["label"] for event in result["events"]} == {result["main_action"]} == {labels[0]}
    assert {frame["action"] for frame in result["frames"] if frame["t"] < 5} == {None}
    assert result["frames"][200]["action"] == labels[0]
