"""One look at the picture: where each known person is now, and who is new."""

from dataclasses import dataclass, field, replace

import numpy as np

from ml.people.body import Body
from ml.video.picture import Image, Size
from ml.vision import boxes, tracking
from ml.vision.detector import CLEAR, Detection
from ml.vision.runtime import Array
from ml.vision.search import SURE, Lead, Search, distinct

EXPLAINED = 0.4  # share of a box that lies under people who were found
SCRAP = 0.4  # of the area that was expected
SAME_BOX = 0.6
# How long the closer looks go on for somebody unfound: while their place is unchanged, and otherwise.
SETTLED_S, SOUGHT_S = 2.0, 10.0


@dataclass
class Findings:
    matched: dict[Body, Detection] = field(default_factory=dict)
    fresh: list[Detection] = field(default_factory=list)
    traces: dict[Body, Array] = field(default_factory=dict)  # not detected, but showing against the empty scene

    @property
    def detections(self) -> list[Detection]:
        return [*self.matched.values(), *self.fresh]

    @property
    def boxes(self) -> Array:
        return np.array([each.box for each in self.detections]).reshape(-1, 4)

    def unclaimed(self, detections: list[Detection]) -> list[Detection]:
        """Those that are not another box on somebody already found."""
        taken = self.detections
        return distinct([each for each in detections if each not in taken], taken)[len(taken) :]


def find_people(
    t: float, search: Search, people: list[Detection], blobs: list[Array], bodies: list[Body], in_view: list[Body]
) -> Findings:
    """`people` are from the whole picture, and `blobs` are what differs from the empty scene."""
    findings = Findings()
    clear = np.array([each.box for each in people if each.score > CLEAR]).reshape(-1, 4)
    people = [each for each in people if not _straddles(each, clear)]
    _match(findings, search, bodies, people)
    findings.fresh = findings.unclaimed([each for each in people if each.score >= SURE])
    size = search.image.shape[1], search.image.shape[0]
    _fill_out(findings, blobs)
    known = np.array([each.box for each in findings.matched.values()]).reshape(-1, 4)
    missing = [body for body in in_view if body not in findings.matched and _in_the_open(body, known, size)]
    missing = [body for body in missing if not _claims_fallen(body, findings)]
    blobs = [blob for blob in blobs if not _is_explained(blob, findings.boxes)]
    for body in missing:
        body.lead.box = boxes.clipped(body.track.box, size)
        if (trace := _trace(body, blobs)) is not None:
            body.lead.box = findings.traces[body] = trace
    expected = np.array([body.lead.box for body in missing]).reshape(-1, 4)
    hints = [hint for hint in search.hints if not _is_explained(hint, findings.boxes)]
    strays = [blob for blob in hints + blobs if not _is_explained(blob, expected)]
    lost = [body for body in bodies if body.is_down and body not in in_view and body not in findings.matched]
    for body in lost:
        body.lead.box = boxes.clipped(body.track.anchor, size)
    sought = [body for body in missing + lost if _is_worth_a_look(body, t, search.image)]
    closer = search.closer([body.lead for body in sought] + [Lead(blob, search.next_way()) for blob in strays[:1]])
    # A casualty's box often lies within a rescuer's, so for them only a box that is nearly the same is a double.
    beneath = [each for each in closer if boxes.iou(each.box, findings.boxes).max(initial=0) < SAME_BOX]
    _match(findings, search, [body for body in sought if body.is_down], beneath)
    _match(findings, search, bodies, findings.unclaimed(closer))
    findings.fresh += findings.unclaimed(closer)
    for body in missing + lost:
        if body not in findings.matched:
            _claims_fallen(body, findings)
    return findings


def _is_worth_a_look(body: Body, t: float, image: Image) -> bool:
    unseen_s = t - body.track.seen_s
    patience_s = SETTLED_S if body.lies_unchanged(image) else SOUGHT_S
    return bool(boxes.sides(body.lead.box).min() > 2 and unseen_s < patience_s)


def _match(findings: Findings, search: Search, bodies: list[Body], detections: list[Detection]) -> None:
    waiting = {body.track: body for body in bodies if body not in findings.matched}
    for track, detection in tracking.match(list(waiting), detections, search.image).items():
        findings.matched[waiting[track]] = detection


def _straddles(detection: Detection, clear: Array) -> bool:
    """In a group the detector adds middling boxes across two people. A flat one may be a casualty among them."""
    width, height = boxes.sides(detection.box)
    middling = detection.score <= CLEAR and not detection.doubtful
    return bool(middling and height > width and boxes.inside(detection.box, clear).sum() > EXPLAINED)


def _fill_out(findings: Findings, blobs: list[Array]) -> None:
    """Where the detector boxed only a scrap of somebody, the change in the scene around it shows the rest."""
    for body, detection in findings.matched.items():
        if boxes.area(detection.box) < SCRAP * boxes.area(body.track.box):
            for blob in blobs:
                own = np.count_nonzero(boxes.inside(findings.boxes, blob) > 0.5) == 1
                if own and boxes.inside(detection.box, blob) > 0.7 and boxes.iou(blob, body.track.box) > 0.4:
                    findings.matched[body] = replace(detection, box=blob)


def _fall_zone(box: Array) -> Array:
    """Where somebody in a box could be after falling in any direction."""
    width, height = boxes.sides(box)
    reach = max(0.15 * width, 0.5 * (height - width))
    return np.add(box, (-reach, -0.1 * height, reach, 0.1 * height + reach))


def _claims_fallen(body: Body, findings: Findings) -> bool:
    """A fall changes a box too much for IoU. Somebody who vanished as a lower figure appeared there is that figure."""
    box = body.track.anchor
    for detection in findings.fresh:
        was_low = body.is_down or boxes.sides(box)[1] < 0.6 * body.upright_height
        width, height = boxes.sides(detection.box)
        lower = detection.box[1] > box[1] + 0.1 * boxes.sides(box)[1] or (was_low and height < 1.3 * width)
        sized = 0.15 < boxes.area(detection.box) / boxes.area(box) < 3
        if lower and sized and boxes.inside(detection.box, _fall_zone(box)) > 0.5:
            findings.fresh.remove(detection)
            findings.matched[body] = detection
            return True
    return False


def _in_the_open(body: Body, others: Array, size: Size) -> bool:
    """Whether somebody who was not found should have been: neither behind another nor gone out at the side."""
    box = body.track.box
    in_picture = 0 < boxes.centre(box)[0] < size[0] and box[1] < size[1] and box[3] > 0
    covering = others[boxes.sides(others)[:, 1] > 0.6 * boxes.sides(box)[1]]
    return bool(in_picture and boxes.inside(box, covering).sum() < (0.9 if body.is_down else EXPLAINED))


def _is_explained(blob: Array, found: Array) -> bool:
    return bool(
        boxes.inside(blob, boxes.grown(found, 1.3)).sum() > EXPLAINED or (boxes.inside(found, blob) > 0.7).any()
    )


def _trace(body: Body, blobs: list[Array]) -> Array | None:
    """The box of the change in the scene that somebody accounts for."""
    box = body.track.box
    # In poor light the box may hold only a part of somebody, and the rest lies within their height of it.
    reach = boxes.around(
        boxes.centre(box), np.maximum(1.3 * boxes.sides(box), np.multiply((0.7, 0.4), body.upright_height))
    )
    for zone in (reach, _fall_zone(body.track.anchor)):
        if near := [blob for blob in blobs if boxes.inside(blob, zone) > 0.3]:
            trace = boxes.enclosing(np.array(near))
            if 0.15 * boxes.area(box) < boxes.area(trace) < max(4 * boxes.area(box), 0.5 * body.upright_height**2):
                return trace
    return None
