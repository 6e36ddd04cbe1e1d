import json
from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.saliency.active_contour import active_contour
from ml.saliency.colours import BIN_WIDTH, BINS, colour_classes, colour_segment, cross_entropy_thresholds
from ml.saliency.lucas_kanade import lucas_kanade
from ml.saliency.overlay import overlay_of
from ml.saliency.points import BODY_POINTS, CENTRE, body_points, contour_points
from ml.saliency.preprocessing import BACKGROUND, GREY, Preprocessing
from ml.saliency.silhouette import silhouette, window_around
from ml.saliency.stages import Stages, point_features
from ml.saliency.temporal import TimeBlock, saliency_map
from ml.settings.saliency import StageSettings
from ml.video.picture import resized
from tests.ml.figures import COAT, body, joints, overlap, person
from tests.ml.scenes import SIZE, draw, film

STEP_S = 0.08
FLOWS = pytest.mark.parametrize("flow", ["dis", "lucas-kanade"])


def grey(rgb):
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def changes(pictures, **chosen):
    block = TimeBlock(SIZE, StageSettings(**chosen))
    return [block.see(number * STEP_S, grey(picture)) for number, picture in enumerate(pictures)]


def scenes(pictures, **chosen):
    stages = Stages(pictures[0].shape[1::-1], StageSettings(**chosen))
    return [stages.see(number * STEP_S, resized(picture, stages.size)) for number, picture in enumerate(pictures)]


def rectangle(x1, y1, x2, y2, shape=(80, 100)):
    mask = np.zeros(shape, np.uint8)
    mask[y1:y2, x1:x2] = 1
    return mask


@pytest.mark.parametrize("shift", [0.5, 3, 9])
def test_lucas_kanade_measures_a_shift(shift):
    flow = lucas_kanade(grey(draw(pan=shift)), grey(draw()))
    assert np.median(flow, axis=(0, 1)) == pytest.approx((shift, 0), abs=0.1)


def test_lucas_kanade_makes_up_no_motion_on_a_blank_wall():
    assert not lucas_kanade(np.full((48, 64), 90, np.uint8), np.full((48, 64), 120, np.uint8)).any()


@FLOWS
def test_a_shot_starts_at_a_cut_and_the_cut_is_not_salient(flow):
    found = changes([draw(pan=2 * number, seed=number // 3) for number in range(5)], flow=flow)
    assert [change.cut for change in found] == [True, False, False, True, False]
    assert not found[3].saliency.any()


def test_the_map_is_equation_nine():
    chosen = StageSettings()
    found = saliency_map(np.array([2.0, 0, 5]), np.array([10.0, 80, 0]), chosen.flow_power, chosen.difference_power)
    assert found == pytest.approx([2**1.32 * 10, 0, 0])


@FLOWS
def test_cancelling_a_pan_leaves_only_the_one_who_moves(flow):
    pictures = [draw(0, [(100, 80)]), draw(4, [(110, 80)])]
    near_the_block = rectangle(86, 70, 156, 180, (240, 320))
    cancelled, left_in = (changes(pictures, flow=flow, cancel_camera=cancel)[1] for cancel in (True, False))
    assert cancelled.camera[:, 2] == pytest.approx((-4, 0), abs=0.3)
    assert cancelled.flow[125, 126] == pytest.approx((10, 0), abs=1)
    assert left_in.flow[125, 126] == pytest.approx((6, 0), abs=1)
    assert np.average(near_the_block, weights=cancelled.saliency) > 0.9
    assert np.average(near_the_block, weights=left_in.saliency) < 0.3


def test_black_bars_are_not_salient_when_the_camera_tilts():
    pictures = [draw(pan).swapaxes(0, 1) * rectangle(0, 40, 240, 280, (320, 240))[..., None] for pan in (0, 6, 12)]
    assert not scenes(pictures)[-1].change.saliency[np.r_[:17, -17:0]].any()


def test_noise_and_a_change_of_light_are_nobody():
    noise = np.random.default_rng(0).normal(0, 4, (4, 240, 320, 3))
    pictures = [
        (person() * (1 - number / 50) + each).clip(0, 255).astype(np.uint8) for number, each in enumerate(noise)
    ]
    assert [overlay_of(scene, SIZE) for scene in scenes(pictures)] == [None] * 4


def test_a_faint_flicker_on_a_blank_wall_is_nobody():
    walls = [draw(pan=25 * number) // 64 + 120 for number in range(3)]
    assert not any(scene.region.any() for scene in scenes(walls))


def test_the_window_is_one_and_a_half_times_the_salient_region_and_stays_in_the_picture():
    assert window_around(rectangle(40, 30, 60, 46)) == (35, 26, 65, 50)
    assert window_around(rectangle(0, 20, 4, 60)) == (0, 10, 22, 70)


def test_the_silhouette_takes_in_the_still_body_of_a_moving_arm_and_not_its_neighbour():
    picture = person()
    picture[150:200, 20:60] = COAT
    found = silhouette(grey(picture), rectangle(200, 60, 240, 76, (240, 320)))
    assert found[body() > 0].all()
    assert overlap(found, body()) > 0.7
    assert not found[150:200, 20:60].any()


@pytest.mark.parametrize("start", [(27, 17, 73, 63), (33, 23, 67, 57)])
def test_the_active_contour_finds_an_edge_that_no_one_threshold_does(start):
    truth = rectangle(30, 20, 70, 60)
    lit_from_the_right = (np.linspace(0, 200, 100) + 50 * truth).astype(np.uint8)
    assert max(overlap((lit_from_the_right > level).astype(np.uint8), truth) for level in range(0, 255, 5)) < 0.5
    assert overlap(active_contour(lit_from_the_right, rectangle(*start), 20), truth) > 0.97


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 255), min_size=1, max_size=40))
def test_no_thresholds_have_less_cross_entropy_than_those_chosen(levels):
    channel = np.array(levels, np.uint8)
    binned = channel // BIN_WIDTH + 0.5

    def cross_entropy(thresholds):
        classes = np.digitize(channel, thresholds)
        means = np.bincount(classes, binned)[classes] / np.bincount(classes)[classes]
        return (binned * np.log(binned / means)).sum()

    least = min(map(cross_entropy, combinations(range(0, BINS * BIN_WIDTH, BIN_WIDTH), 2)))
    assert cross_entropy(cross_entropy_thresholds(channel, 2)) == pytest.approx(least, abs=1e-9)


def test_colour_separates_a_coat_from_a_wall_that_is_as_bright():
    coat = rectangle(30, 20, 70, 60)
    picture = np.where(coat[..., None], np.uint8((200, 60, 60)), np.uint8((60, 131, 60)))
    assert np.ptp(grey(picture)) <= 1
    found = colour_segment(colour_classes(picture, 2), rectangle(24, 20, 36, 60), 1 - rectangle(20, 10, 80, 70))
    assert np.array_equal(found, coat)


@FLOWS
@pytest.mark.parametrize("pan", [0, 5])
def test_somebody_who_walks_is_segmented_and_their_points_move_with_them(flow, pan):
    scene = scenes([person(pan * number, x=140 + 6 * number) for number in range(3)], flow=flow)[-1]
    assert overlap(scene.figure, body(x=152)) > 0.8
    for kind, count in (("contour", 65), ("body", 15)):
        features = point_features(scene, kind)
        assert features.shape == (count, 4)
        assert np.median(features[:, 2:], axis=0) == pytest.approx(((6 + pan) / 240 / STEP_S, 0), rel=0.3, abs=0.05)
    assert features[CENTRE, :2] == pytest.approx((0, 0), abs=1e-6)


def test_contour_points_are_evenly_spaced_clockwise_from_the_top():
    points = contour_points(cv2.circle(np.zeros((200, 200), np.uint8), (90, 110), 70, 1, cv2.FILLED))
    turn = np.arange(65) * 2 * np.pi / 65
    assert points == pytest.approx(np.column_stack([90 + 70 * np.sin(turn), 110 - 70 * np.cos(turn)]), abs=2)


def test_body_points_lie_on_the_joints_and_an_arm_at_the_side_is_missing():
    truth = joints(left=0.7)
    assert body_points(body(left=0.7)) == pytest.approx(np.array([truth[name] for name in BODY_POINTS]), abs=8)
    points = body_points(body(right=-np.pi / 2))
    assert [name for name, (x, _) in zip(BODY_POINTS, points, strict=True) if np.isnan(x)] == [
        "right_elbow",
        "right_hand",
    ]


def test_the_overlay_is_small_and_in_displayed_pixels():
    overlay = overlay_of(scenes([person(x=140), person(x=146)])[-1], (1280, 960))
    assert len(json.dumps(overlay)) < 1000
    assert max("".join(overlay["map"])) == "9"
    assert overlay["box"] == pytest.approx(4 * np.array([140 - 36, 40, 146 + 36, 202]), abs=24)  # head to feet
    drawn = cv2.fillPoly(np.zeros((960, 1280), np.uint8), [np.array(overlay["contour"])], 1)
    assert overlap(drawn[::4, ::4], body(x=146)) > 0.65


def test_preprocessing_keeps_the_person_and_takes_out_the_wall_and_the_pan(tmp_path):
    video = film(tmp_path / "pan.mp4", lambda t: person(pan=50 * t, x=140 + 50 * t), 0.4, fps=25)
    step, pictures = Preprocessing(video.size), list(video.pictures())
    found = [step.see(picture) for picture in pictures]
    assert [focus.cut for focus in found] == [True] + [False] * 9
    picture = pictures[-1].rgb(SIZE)
    assert np.array_equal(found[0].rgb(picture), picture)
    faded = found[-1].rgb(picture)
    assert np.array_equal(faded[95, 158], picture[95, 158])
    assert faded[220, 20] == pytest.approx(GREY + BACKGROUND * (picture[220, 20] - float(GREY)), abs=1)
    own = found[-1].flow(np.where(body(x=158)[..., None], np.float32((2, 0)), np.float32((-2, 0))), 0.04)
    assert own[95, 158] == pytest.approx((4, 0), abs=0.4)
    assert own[220, 20] == pytest.approx((0, 0), abs=0.1)


@pytest.mark.parametrize("size", [(2, 2), (16, 600), (1000, 8)])
def test_any_shape_of_picture_is_accepted(size):
    found = scenes([cv2.resize(person(x=140 + 9 * number), size) for number in range(3)])
    assert all(np.isfinite(point_features(scene, kind)).all() for scene in found for kind in ("contour", "body"))
    assert min(found[-1].figure.shape) >= 32
