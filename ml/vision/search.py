"""Looking for people: over the whole picture, then closer and turned wherever somebody should be and was not found."""

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from ml.types import CameraType
from ml.video.picture import Image
from ml.vision import boxes, views
from ml.vision.detector import STRIDE, SURE, Detection, Detector, Found
from ml.vision.runtime import Array

# The detector does best when people are neither tiny nor huge in its input.
NEAR_PIXELS, FAR_PIXELS = 384 * 288, 640 * 480
FAR_SIZE = 0.2  # a person's length, as a share of the picture's side
TURNED_PIXELS = 320 * 256
CLOSE_PIXELS = 256 * 256
CLOSE_CONTEXT = 2.2
LEAST_CLOSE_SHARE = 0.3
CLOSE_LOOKS = 4
# Lying people are found far more often when the picture is turned to stand them up, and sometimes only in grey.
WAYS_TO_LOOK = (
    (0, views.GREY),
    (3, views.COLOUR),
    (1, views.COLOUR),
    (3, views.GREY),
    (1, views.GREY),
    (0, views.COLOUR),
)
WORTH_A_LOOK = 0.5
SWEEP_EVERY_S = 8.0


@dataclass
class Lead:
    """A place where somebody is expected. `way` remembers the way of looking to try first."""

    box: Array
    way: int = 0


class Search:
    """One clip's search.

    After `everywhere`, `image` is the picture as the networks were shown it, and `hints` are the boxes of things
    that were doubted or taken for something else, but are worth a closer look.
    """

    def __init__(self, detector: Detector, camera: CameraType) -> None:
        self._detector = detector
        self.views = views.ViewChooser(camera)
        self.image: Image = np.zeros((1, 1, 3), np.uint8)
        self.hints: list[Array] = []
        self._swept_s = -np.inf
        self._ways = cycle(range(0, len(WAYS_TO_LOOK), 3))

    def everywhere(
        self, t: float, rgb: Image, known: list[Array], new_shot: bool
    ) -> tuple[list[Detection], list[Detection]]:
        """People and cars. `known` are the boxes of the people already tracked, which decide the scale."""
        side = np.sqrt(rgb.shape[0] * rgb.shape[1])
        far = new_shot or any(boxes.sides(box).max() < FAR_SIZE * side for box in known)
        bright = views.lifted(rgb)
        tried = {view: views.render(bright, view) for view in self.views.to_try(rgb)}
        pixels = min(FAR_PIXELS if far else NEAR_PIXELS, int(2 * side**2))
        found = self.views.choose({view: self._detector.find(image, pixels) for view, image in tried.items()})
        self.image = tried[self.views.view]
        people = distinct(found.people)
        sure = distinct(self._sweep(t, new_shot, found), [each for each in people if each.score >= SURE])
        return sure + [each for each in people if each.score < SURE], distinct(found.cars)

    def next_way(self) -> int:
        """A way of looking to start a new lead with: a different one each time, as the same lead often comes back."""
        return next(self._ways)

    def _sweep(self, t: float, new_shot: bool, upright: Found) -> list[Detection]:
        """Now and then, the whole picture on each side, for anybody who was already down."""
        self.hints = []
        if t - self._swept_s < (1.0 if new_shot else SWEEP_EVERY_S):
            return []
        self._swept_s = t
        found = [self._detector.find(self.image, TURNED_PIXELS, turns) for turns in (1, 3)]
        alike = [each for one in (upright, *found) for each in one.look_alikes if each.score >= SURE]
        middling = [each for each in upright.people if WORTH_A_LOOK < each.score < SURE]
        self.hints = [each.box for each in distinct(alike + middling)]
        return [each for one in found for each in one.people if each.score >= SURE]

    def closer(self, leads: list[Lead]) -> list[Detection]:
        """At most one person for each lead. The leads share a few looks, so a crowd costs no more than a pair."""
        found = []
        leads = leads[:CLOSE_LOOKS]
        for lead in leads:
            for _ in range(min(3, CLOSE_LOOKS // len(leads))):
                if person := self._look_at(lead):
                    found.append(person)
                    break
                lead.way = (lead.way + 1) % len(WAYS_TO_LOOK)
        return found

    def _look_at(self, lead: Lead) -> Detection | None:
        height, width = self.image.shape[:2]
        side = max(boxes.sides(lead.box).max() * CLOSE_CONTEXT, LEAST_CLOSE_SHARE * min(width, height))
        # Whole steps, so that a still scene gives the same crop, and the same answer, while its box jitters.
        extent = np.minimum(np.ceil(side / STRIDE) * STRIDE, (width, height))
        middle = np.clip((boxes.centre(lead.box) / STRIDE).round() * STRIDE, extent / 2, (width, height) - extent / 2)
        region = boxes.around(middle, extent).round()
        turns, view = WAYS_TO_LOOK[lead.way]
        found = self._detector.find(views.render(boxes.patch(self.image, region), view), CLOSE_PIXELS, turns)
        people = [replace(each, box=each.box + np.tile(region[:2], 2), doubtful=True) for each in found.people]
        fitting = [each for each in people if each.score > 0.6 and boxes.iou(each.box, lead.box) > 0.25]
        return max(fitting, key=lambda each: each.score * (1 + boxes.iou(each.box, lead.box).item()), default=None)


def distinct(detections: list[Detection], kept: list[Detection] | None = None) -> list[Detection]:
    """`kept`, and those of `detections` that are not a second box on the same body, a part of one, or a group."""
    kept = list(kept or [])
    for each in sorted(detections, key=lambda each: (each.doubtful, -each.score)):
        others = np.array([other.box for other in kept]).reshape(-1, 4)
        nested = max(boxes.inside(each.box, others).max(initial=0), boxes.inside(others, each.box).max(initial=0))
        trusted = each.score > 0.95 and not each.doubtful
        flat = others[np.greater(*boxes.sides(others).T)]
        if each.doubtful and boxes.inside(each.box, flat).max(initial=0) > 0.2:
            continue  # a turned picture often boxes somebody lying a little to one side
        if boxes.iou(each.box, others).max(initial=0) < (0.65 if trusted else 0.45) and (trusted or nested < 0.8):
            kept.append(each)
    return kept
