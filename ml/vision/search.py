"""Looking closer, and turned, wherever somebody should be and was not found."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ml.video.picture import Image
from ml.vision import boxes, views
from ml.vision.detector import STRIDE, Detection, Detector, Found, Question
from ml.vision.runtime import Array

CLOSE_PIXELS = 256 * 256
CLOSE_CONTEXT = 2.2
LEAST_CLOSE_SHARE = 0.3
CLOSE_LOOKS, MOST_TRIES = 4, 3
SAME_PLACE, RETRY_AFTER_S, REMEMBERED = 0.3, 2.0, 20
# Lying people are found far more often when the picture is turned to stand them up, and sometimes only in grey.
WAYS_TO_LOOK = (
    (0, views.GREY),
    (3, views.COLOUR),
    (1, views.COLOUR),
    (3, views.GREY),
    (1, views.GREY),
    (0, views.COLOUR),
)


@dataclass(eq=False)
class Lead:
    """A place where somebody is expected. `way` remembers the way of looking to try first."""

    box: Array
    way: int = 0
    tries: int = MOST_TRIES  # at one look


@dataclass(frozen=True)
class _Tried:
    t: float
    box: Array
    count: int


def closer(detector: Detector, image: Image, leads: list[Lead]) -> list[Detection]:
    """At most one person for each lead. The leads share a few looks, so a crowd costs no more than a pair."""
    leads = leads[:CLOSE_LOOKS]
    found: dict[Lead, Detection] = {}
    for tried in range(CLOSE_LOOKS // max(len(leads), 1)):
        waiting = [lead for lead in leads if lead not in found and tried < lead.tries]
        for lead, answer in zip(waiting, detector.find([_question(image, lead) for lead in waiting]), strict=True):
            if person := _best_fit(answer, lead):
                found[lead] = person
            else:
                lead.way = (lead.way + 1) % len(WAYS_TO_LOOK)
    return [found[lead] for lead in leads if lead in found]


class Strays:
    """One shot's places that nobody known accounts for. Nearly all are shadows or furniture, and keep coming back."""

    def __init__(self) -> None:
        self._tried: deque[_Tried] = deque(maxlen=REMEMBERED)

    def leads(self, t: float, hints: list[Array], changes: list[Array]) -> list[Lead]:
        """One at most. A hint is rare, and gets several tries at once. A change gets one, and then has to wait."""
        if not hints and not changes:
            return []
        box = (hints or changes)[0]
        before = next((each for each in reversed(self._tried) if boxes.iou(each.box, box) > SAME_PLACE), None)
        count, tries = before.count if before else 0, MOST_TRIES if hints else 1
        if before and not hints and count >= MOST_TRIES and t - before.t < RETRY_AFTER_S:
            return []
        self._tried.append(_Tried(t, box, count + tries))
        return [Lead(box, count % len(WAYS_TO_LOOK), tries)]


def _question(image: Image, lead: Lead) -> Question:
    height, width = image.shape[:2]
    side = max(boxes.sides(lead.box).max() * CLOSE_CONTEXT, LEAST_CLOSE_SHARE * min(width, height))
    # Whole steps, so that a still scene gives the same crop, and the same answer, while its box jitters.
    extent = np.minimum(np.ceil(side / STRIDE) * STRIDE, (width, height))
    middle = np.clip((boxes.centre(lead.box) / STRIDE).round() * STRIDE, extent / 2, (width, height) - extent / 2)
    turns, view = WAYS_TO_LOOK[lead.way]
    return Question(views.render(image, view), CLOSE_PIXELS, boxes.around(middle, extent).round(), turns)


def _best_fit(found: Found, lead: Lead) -> Detection | None:
    people = [replace(each, doubtful=True) for each in found.people]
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
