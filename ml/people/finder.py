"""One look at the picture: where each known person is now, and who is new."""

from dataclasses import replace

import numpy as np

from ml.people.body import Body
from ml.people.effort import Allowance
from ml.vision import boxes, search, tracking
from ml.vision.detector import CERTAIN, CLEAR, SURE, Detection, Detector
from ml.vision.foreground import Foreground
from ml.vision.runtime import Array
from ml.vision.scout import Scan
from ml.vision.search import MOST_TRIES, Strays, distinct

EXPLAINED = 0.4  # share of a box that lies under people who were found
SCRAP, WHOLE = 0.4, 0.7  # of the area that was expected
SPECK = 0.06  # of the largest change near somebody
SAME_BOX = 0.6
BORNE_OUT = 0.65
HALF_HIDDEN = 0.55  # the score of somebody lying behind a rescuer, or cut off by the edge of the picture
SUNK = 0.7  # of their height when upright, or in the last few seconds
# How long the closer looks go on for somebody unfound: while their place is unchanged, and otherwise.
SETTLED_S, SOUGHT_S = 2.0, 10.0


class Finder:
    def __init__(
        self, t: float, scan: Scan, detector: Detector, strays: Strays, foreground: Foreground, looks: Allowance
    ) -> None:
        self._looks = looks
        self._t, self._scan, self._detector, self._strays, self._foreground = t, scan, detector, strays, foreground
        self._size = scan.image.shape[1], scan.image.shape[0]
        self.matched: dict[Body, Detection] = {}
        self.fresh: list[Detection] = []
        self.casualties: list[Detection] = []  # too unsure to be fresh, but where and how a casualty would be
        self.traces: dict[Body, Array] = {}  # not detected, but showing against the empty scene

    @property
    def boxes(self) -> Array:
        return _boxes([*self.matched.values(), *self.fresh])

    def find(self, blobs: list[Array], bodies: list[Body], in_view: list[Body]) -> None:
        """`blobs` are what differs from the empty scene."""
        clear = _boxes([each for each in self._scan.people if each.score > CLEAR])
        people = [each for each in self._scan.people if not _straddles(each, clear)]
        self._match(bodies, people)
        self.fresh = self._unclaimed([each for each in people if each.score >= SURE or _is_change(each, blobs)])
        self._fill_out(blobs)
        missing = self._claim_fallen([body for body in in_view if self._should_show(body)])
        blobs = [blob for blob in blobs if not _is_explained(blob, self.boxes)]
        just_lost = [
            body for body in bodies if body not in in_view and self._was_lost_sinking(body, tracking.JUST_SEEN_S)
        ]
        self.traces = {body: trace for body in missing + just_lost if (trace := _trace(body, blobs)) is not None}
        missing += [body for body in bodies if body.is_down and body not in in_view and body not in self.matched]
        for body in missing:
            expected = body.track.box if body in in_view else body.track.anchor
            body.lead.box = self.traces.get(body, boxes.clipped(expected, self._size))
        self._look_closer(bodies, missing, blobs)
        self._claim_fallen(missing)
        self._prefer_traces()
        tracked = boxes.grown(_boxes(list(self.matched.values())), 1.2)
        self.fresh = [each for each in self.fresh if not _crowds(each, tracked)]
        taken = [*self.matched.values(), *self.fresh]
        self.casualties = distinct([each for each in people if _may_be_casualty(each, self.boxes)], taken)[len(taken) :]

    def _look_closer(self, bodies: list[Body], missing: list[Body], blobs: list[Array]) -> None:
        accounted = np.vstack([self.boxes, *(body.lead.box for body in missing)])
        hints, changes = (
            [box for box in all_ if not _is_explained(box, accounted)] for all_ in (self._scan.hints, blobs)
        )
        falls = [_fall_zone(body.track.anchor) for body in bodies if self._was_lost_sinking(body, SETTLED_S)]
        hints += [box for box in changes if boxes.iou(box, np.array(falls)).any()]
        sought = [body for body in missing if self._is_worth_a_look(body)]
        for body in sought:
            body.lead.tries = MOST_TRIES if self._is_urgent(body) else 1
        strays = self._strays.leads(self._t, hints, changes)
        urgent = [body.lead for body in sought if self._may_be_down(body)] + (strays if hints else [])
        leads = self._looks.grant(self._t, [body.lead for body in sought] + strays, urgent)
        closer = search.closer(self._detector, self._scan.image, leads)
        # A casualty's box often lies within a rescuer's, so for them only a box that is nearly the same is a double.
        beneath = [each for each in closer if boxes.iou(each.box, self.boxes).max(initial=0) < SAME_BOX]
        self._match([body for body in sought if body.is_down], beneath)
        self._match(bodies, self._unclaimed(closer))
        self.fresh += self._unclaimed(closer)

    def _match(self, bodies: list[Body], detections: list[Detection]) -> None:
        waiting = [body for body in bodies if body not in self.matched]
        allowed = np.array([[self._may_be(body, each) for each in detections] for body in waiting])
        pairs = tracking.match([body.track for body in waiting], detections, self._scan.image, allowed)
        self.matched |= {body: pairs[body.track] for body in waiting if body.track in pairs}

    def _may_be(self, body: Body, detection: Detection) -> bool:
        """Somebody who passes behind a post must not leave their track on it, fed by weak detections."""
        weak = detection.doubtful or detection.score < CERTAIN
        return not (weak and body.has_moved and not body.is_down and self._foreground.is_empty(detection.box))

    def _unclaimed(self, detections: list[Detection]) -> list[Detection]:
        """Those that are not another box on somebody already found."""
        taken = [*self.matched.values(), *self.fresh]
        return distinct([each for each in detections if each not in taken], taken)[len(taken) :]

    def _fill_out(self, blobs: list[Array]) -> None:
        """Where the detector boxed only a scrap of somebody, the change in the scene around it shows the rest."""
        for body, detection in self.matched.items():
            if boxes.area(detection.box) < SCRAP * boxes.area(body.track.box):
                for blob in blobs:
                    own = np.count_nonzero(boxes.inside(self.boxes, blob) > 0.5) == 1
                    if own and boxes.inside(detection.box, blob) > 0.7 and boxes.iou(blob, body.track.box) > 0.4:
                        self.matched[body] = replace(detection, box=blob)

    def _prefer_traces(self) -> None:
        """A closer look often boxes half of somebody, which makes anybody who stoops look flat."""
        for body in self.traces.keys() & self.matched.keys():
            found, trace = self.matched[body], self.traces[body]
            whole = body.upright is not None and boxes.area(found.box) > WHOLE * boxes.area(body.upright)
            if not whole and boxes.inside(found.box, trace) > 0.7 and boxes.area(found.box) < 0.5 * boxes.area(trace):
                self.matched[body] = replace(found, box=trace)

    def _should_show(self, body: Body) -> bool:
        """Whether somebody was not found though they are neither behind another nor gone out at the side."""
        box, others = body.track.box, _boxes(list(self.matched.values()))
        in_picture = 0 < boxes.centre(box)[0] < self._size[0] and box[1] < self._size[1] and box[3] > 0
        hidden = boxes.inside(box, others[boxes.sides(others)[:, 1] > 0.6 * boxes.sides(box)[1]]).sum()
        return bool(body not in self.matched and in_picture and hidden < (0.9 if body.is_down else EXPLAINED))

    def _was_lost_sinking(self, body: Body, within_s: float) -> bool:
        """One look that shows nothing must not lose somebody on their way to the ground."""
        tallest = max([body.upright_height, *(boxes.sides(each.glimpse.box)[1] for each in body.readings)])
        sunk = boxes.sides(body.track.anchor)[1] < SUNK * tallest
        return bool(sunk and self._t - body.track.placed_s < within_s and self._should_show(body))

    def _may_be_down(self, body: Body) -> bool:
        low = body.is_down or boxes.sides(body.lead.box)[1] < SUNK * body.upright_height
        return bool(low or self._was_lost_sinking(body, SETTLED_S))

    def _is_urgent(self, body: Body) -> bool:
        """Trying several ways at once pays for somebody who is new or low, and only the first few times."""
        at_risk = body.track.sightings == 1 or self._may_be_down(body)
        return bool(at_risk and self._t - body.track.seen_s < SETTLED_S)

    def _is_worth_a_look(self, body: Body) -> bool:
        patience_s = SETTLED_S if body.lies_unchanged(self._scan.image) else SOUGHT_S
        return bool(boxes.sides(body.lead.box).min() > 2 and self._t - body.track.seen_s < patience_s)

    def _claim_fallen(self, bodies: list[Body]) -> list[Body]:
        """A fall changes a box too much for IoU, so it is matched apart. Returns those still not found."""
        for body in bodies:
            fallen = [each for each in self.fresh if _has_fallen_to(body, each.box) and self._may_be(body, each)]
            if fallen and body not in self.matched:
                self.fresh.remove(fallen[0])
                self.matched[body] = fallen[0]
        return [body for body in bodies if body not in self.matched]


def _boxes(detections: list[Detection]) -> Array:
    return np.array([each.box for each in detections]).reshape(-1, 4)


def _straddles(detection: Detection, clear: Array) -> bool:
    """In a group the detector adds middling boxes across two people. A flat one may be a casualty among them."""
    width, height = boxes.sides(detection.box)
    middling = detection.score <= CLEAR and not detection.doubtful
    return bool(middling and height > width and boxes.inside(detection.box, clear).sum() > EXPLAINED)


def _is_change(detection: Detection, blobs: list[Array]) -> bool:
    """Whether an unsure box is borne out by a change in the scene of the same size."""
    return detection.score > BORNE_OUT and bool((boxes.iou(detection.box, np.array(blobs)) > SAME_BOX).any())


def _may_be_casualty(detection: Detection, found: Array) -> bool:
    """Whether an unsure box is flat, and lies against the lower part of somebody who is not."""
    box, (width, height) = detection.box, boxes.sides(detection.box)
    over = found[(boxes.iou(found, box)[:, 0] > 0) & (found[:, 1] < box[1] - height / 2)]
    return bool(HALF_HIDDEN < detection.score < SURE and width > 1.2 * height and len(over))


def _crowds(newcomer: Detection, tracked: Array) -> bool:
    """Somebody upright who is pressed against a known person has to be found beyond doubt to count as another."""
    width, height = boxes.sides(newcomer.box)
    unsure = newcomer.doubtful or newcomer.score < CERTAIN
    return bool(unsure and height > 1.5 * width and boxes.inside(newcomer.box, tracked).sum() > 0.2)


def _is_explained(place: Array, found: Array) -> bool:
    mostly_under = boxes.inside(place, boxes.grown(found, 1.3)).sum() > EXPLAINED
    return bool(mostly_under or (boxes.inside(found, place) > 0.7).any())


def _fall_zone(box: Array) -> Array:
    """Where somebody in a box could be after falling in any direction."""
    width, height = boxes.sides(box)
    reach = max(0.15 * width, 0.5 * (height - width))
    return np.add(box, (-reach, -0.1 * height, reach, 0.1 * height + reach))


def _is_big_enough(body: Body, box: Array) -> bool:
    """Whether a box could hold what was last found of somebody. A walker half behind a sign has not fallen."""
    width, height = boxes.sides(body.track.anchor)
    return bool(boxes.area(box) > (0.5 if height > 2 * width else 0.15) * width * height)


def _has_fallen_to(body: Body, box: Array) -> bool:
    before = body.track.anchor
    (width, height), height_before = boxes.sides(box), boxes.sides(before)[1]
    was_low = body.is_down or height_before < 0.6 * body.upright_height
    lower = box[1] > before[1] + 0.1 * height_before or was_low
    sized = _is_big_enough(body, box) and boxes.area(box) < 3 * boxes.area(before)
    return bool(lower and sized and height < 2 * width and boxes.inside(box, _fall_zone(before)) > 0.5)


def _trace(body: Body, blobs: list[Array]) -> Array | None:
    """The box of the change in the scene that somebody accounts for."""
    box = body.track.box
    # In poor light the box may hold only a part of somebody, and the rest lies within their height of it.
    reach = np.maximum(1.3 * boxes.sides(box), np.multiply((0.7, 0.4), body.upright_height))
    largest = max(4 * float(boxes.area(box)), 0.8 * body.upright_height**2)
    for zone in (boxes.around(boxes.centre(box), reach), _fall_zone(body.track.anchor)):
        if near := [blob for blob in blobs if boxes.inside(blob, zone) > 0.3]:
            areas = boxes.area(np.array(near))
            trace = boxes.enclosing(np.array(near)[areas > SPECK * areas.max()])
            # A change of light around somebody down is not them getting up, which the detector would see.
            risen = body.is_down and boxes.sides(trace)[1] > 1.6 * boxes.sides(box)[1]
            if not risen and _is_big_enough(body, trace) and boxes.area(trace) < largest:
                return trace
    return None
