"""Matching detections to tracks: IoU with the box that flow predicts, clothing, and the Hungarian algorithm."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.video.picture import Image, Size
from ml.vision import boxes
from ml.vision.detector import CLEAR, Detection
from ml.vision.motion import Motion
from ml.vision.runtime import Array
from ml.vision.track import Track, clothing

LEAST_MATCH = 0.2
# A less confident detection may only continue a track that it plainly overlaps.
CONFIDENT, WEAK_OVERLAP = 0.9, 0.35
# Likeness of clothing at which it speaks neither for nor against a match, and its weight against IoU.
USUAL_LIKENESS = 0.78
CLOTHING_WEIGHT = 4.0
LEAST_LIKENESS = -0.7  # light and posture change how clothes look, so they can only count so much against
# How far from the prediction somebody may turn up, in body lengths: at once, and more for each second unseen.
REACH, REACH_PER_S = 0.5, 0.5
NEAR_WEIGHT = 0.4
JUST_SEEN_S = 1.2  # for this long, flow is trusted to have stayed on the same person
ONLY_TOP = 0.6  # of the expected height
# Between rival pairs, a sure detection, an established track and one seen lately come first.
SCORE_WEIGHT, MATURITY_WEIGHT, UNSEEN_COST = 0.3, 0.3, 0.1


def match(
    tracks: Sequence[Track], detections: Sequence[Detection], image: Image, allowed: Array | bool = True
) -> dict[Track, Detection]:
    """`allowed` has a row for each track and a column for each detection."""
    if not tracks or not detections:
        return {}
    found = np.array([each.box for each in detections])
    scores = np.array([each.score for each in detections])
    size = image.shape[1], image.shape[0]
    looks = np.array([clothing(image, box) for box in found])
    fit = np.array([_fit(track, found, scores, looks, size) for track in tracks]) * allowed
    rows, columns = linear_sum_assignment(fit, maximize=True)
    return {tracks[i]: detections[j] for i, j in zip(rows, columns, strict=True) if fit[i, j] > 0}


def _fit(track: Track, found: Array, scores: Array, looks: Array, size: Size) -> Array:
    unseen_s = track.times[-1] - track.placed_s
    guesses = boxes.clipped(np.array([track.coasted, track.box if unseen_s < JUST_SEEN_S else track.anchor]), size)
    found = _completed(found, track)
    overlap = boxes.iou(guesses, found)
    length = boxes.sides(track.anchor).max()
    distance = np.linalg.norm(boxes.centre(found) - boxes.centre(guesses)[:, None], axis=2).min(0) / length
    nearness = 1 - distance / (REACH + REACH_PER_S * min(unseen_s, 2.0))
    resized = np.abs(np.log(np.maximum(boxes.sides(found).max(1), 1) / length))
    likeness = CLOTHING_WEIGHT * (looks @ track.clothing - USUAL_LIKENESS)
    fit = (
        (overlap.max(0) + overlap.mean(0)) / 2
        + NEAR_WEIGHT * nearness
        + np.maximum(likeness, LEAST_LIKENESS)
        - 0.3 * resized
    )
    # Turning or stooping changes how clothes look, but a sure box right where somebody just was can still be theirs.
    fit = np.where(
        (overlap.max(0) > WEAK_OVERLAP) & (scores > CLEAR) & (unseen_s < JUST_SEEN_S),
        np.maximum(fit, 1.01 * LEAST_MATCH),
        fit,
    )
    possible = np.where(scores >= CONFIDENT, nearness > 0, overlap.max(0) > WEAK_OVERLAP) & (fit > LEAST_MATCH)
    return np.where(
        possible,
        (fit + SCORE_WEIGHT * scores + MATURITY_WEIGHT * min(track.sightings / 5, 1)) / (1 + UNSEEN_COST * unseen_s),
        0,
    )


def _completed(found: Array, track: Track) -> Array:
    """Boxes that hold just the top of an upright body, as over a wall or a shoulder, made whole again.

    The head of somebody who falls or crouches drops, so this does not hide that.
    """
    expected = track.anchor
    width, height = boxes.sides(expected)
    only_top = (np.abs(found[:, 1] - expected[1]) < 0.15 * height) & (boxes.sides(found)[:, 1] < ONLY_TOP * height)
    middle = boxes.centre(found)[:, 0]
    whole = np.c_[middle - width / 2, found[:, 1], middle + width / 2, np.full(len(found), expected[3])]
    return np.where(only_top[:, None] & (height > 2 * width), whole, found)


def _plain_score(detection: Detection) -> float:
    return 0.0 if detection.doubtful else detection.score


def sight(track: Track, detection: Detection, image: Image, alone: bool) -> None:
    """Clothing is learned only from a box with nobody else in it."""
    box = _completed(detection.box[None], track)[0]
    flow_held = boxes.iou(track.box, box) >= boxes.iou(track.coasted, box) - 0.1
    track.place(box, by_flow=bool(flow_held) and track.times[-1] - track.placed_s < JUST_SEEN_S)
    track.seen_s = track.placed_s
    track.sightings += 1
    track.score = detection.score
    track.best_score = max(track.best_score, _plain_score(detection))
    if alone and np.array_equal(box, detection.box):
        blend = 0.7 * track.clothing + 0.3 * clothing(image, detection.box)
        track.clothing = blend / np.linalg.norm(blend)


def start(ids: Iterator[int], detection: Detection, image: Image, recent: Sequence[Motion]) -> Track:
    """A new track, followed back through the motion since the last look, in which it came into view."""
    size = image.shape[1], image.shape[0]
    path, steps = [detection.box], [recent[-1]]
    for earlier in reversed(recent[:-1]):
        box = steps[0].backward(path[0])
        if boxes.area(boxes.clipped(box, size)) < 0.5 * boxes.area(box):
            break
        path.insert(0, box)
        steps.insert(0, earlier)
    now = recent[-1].t
    times, cameras = [step.t for step in steps], [step.camera for step in steps]
    track = Track(
        next(ids),
        clothing(image, detection.box),
        now,
        now,
        times,
        path,
        cameras,
        detection.score,
        _plain_score(detection),
    )
    track.place(detection.box)
    return track
