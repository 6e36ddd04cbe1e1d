"""Matching detections to tracks: IoU with the box that flow predicts, clothing, and the Hungarian algorithm."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.video.picture import Image, Size
from ml.vision import boxes
from ml.vision.detector import Detection
from ml.vision.motion import Motion
from ml.vision.runtime import Array
from ml.vision.track import Track, clothing

LEAST_MATCH = 0.2
CONFIDENT = 0.8
# Likeness of clothing at which it speaks neither for nor against a match, and its weight against IoU.
USUAL_LIKENESS = 0.85
CLOTHING_WEIGHT = 2.5
# How far from the prediction somebody may turn up, in body lengths: at once, and more for each second unseen.
REACH, REACH_PER_S = 0.5, 0.5
JUST_SEEN_S = 1.2


def match(tracks: Sequence[Track], detections: Sequence[Detection], image: Image) -> dict[Track, Detection]:
    if not tracks or not detections:
        return {}
    found = np.array([each.box for each in detections])
    scores = np.array([each.score for each in detections])
    size = image.shape[1], image.shape[0]
    looks = np.array([clothing(image, box) for box in found])
    fit = np.array([_fit(track, found, scores, looks, size) for track in tracks])
    rows, columns = linear_sum_assignment(fit, maximize=True)
    return {tracks[i]: detections[j] for i, j in zip(rows, columns, strict=True) if fit[i, j] > 0}


def _fit(track: Track, found: Array, scores: Array, looks: Array, size: Size) -> Array:
    unseen_s = track.times[-1] - track.placed_s
    guesses = boxes.clipped(np.array([track.coasted, track.box if unseen_s < JUST_SEEN_S else track.anchor]), size)
    overlap = boxes.iou(guesses, found)
    length = boxes.sides(track.anchor).max()
    distance = np.linalg.norm(boxes.centre(found) - boxes.centre(guesses)[:, None], axis=2).min(0) / length
    nearness = 1 - distance / (REACH + REACH_PER_S * min(unseen_s, 2.0))
    resized = np.abs(np.log(np.maximum(boxes.sides(found).max(1), 1) / length))
    likeness = CLOTHING_WEIGHT * (looks @ track.clothing - USUAL_LIKENESS)
    fit = (overlap.max(0) + overlap.mean(0)) / 2 + 0.4 * nearness + np.maximum(likeness, -0.45) - 0.3 * resized
    possible = np.where(scores >= CONFIDENT, nearness > 0, overlap.max(0) > 0.35) & (fit > LEAST_MATCH)
    return np.where(possible, (fit + 0.3 * scores) / (1 + 0.1 * unseen_s), 0)


def sight(track: Track, detection: Detection, image: Image, alone: bool) -> None:
    """Clothing is learned only from a box with nobody else in it."""
    flow_held = boxes.iou(track.box, detection.box) >= boxes.iou(track.coasted, detection.box) - 0.1
    track.place(detection.box, by_flow=bool(flow_held) and track.times[-1] - track.placed_s < JUST_SEEN_S)
    track.seen_s = track.placed_s
    track.sightings += 1
    if alone:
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
    track = Track(next(ids), clothing(image, detection.box), now, now, times, path, cameras)
    track.place(detection.box)
    return track
