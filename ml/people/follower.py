"""Keeping track of everybody in a clip, one sample at a time."""

from dataclasses import replace
from itertools import count

import numpy as np

from ml.people.body import Body, Glimpse
from ml.people.cars import Cars
from ml.people.reader import PostureReader
from ml.types import CameraType
from ml.video.picture import Image, Size
from ml.vision import boxes, tracking, views
from ml.vision.camera_motion import moved
from ml.vision.detector import Detection, Detector
from ml.vision.foreground import Foreground
from ml.vision.motion import Motion, Sample
from ml.vision.runtime import Array
from ml.vision.search import SURE, Lead, Search, distinct

LOOK_EVERY_S = 0.39
IDLE_LOOK_EVERY_S = 1.5
CHANGED_LEVELS, CHANGED_PIXELS = 12, 6
LOST_AFTER_S = 4.0
BRIDGED_S = 2.0  # an absence up to this long is drawn through
FOLLOW_BLIND_S = 3.0
NOBODY = 0.25
MOST_CHECKS = 2


class Follower:
    def __init__(self, detector: Detector, reader: PostureReader, camera: CameraType, size: Size) -> None:
        self._reader, self._size = reader, size
        self.search = Search(detector, camera)
        self._foreground = Foreground(size)
        self._ids = count(1)
        self.bodies: list[Body] = []
        self.cars = Cars()
        self._recent: list[Motion] = []
        self._looked: Sample | None = None
        self._previous: Sample | None = None
        self._furniture: list[Glimpse] = []
        self._way = 0

    @property
    def present(self) -> list[Body]:
        return [body for body in self.bodies if body.ended_s is None]

    @property
    def in_view(self) -> list[Body]:
        """Those who had a box at the last look."""
        return [body for body in self.present if self._looked and body.is_shown(self._looked.t)]

    def see(self, sample: Sample) -> None:
        """Carry every box forward, and look afresh if that is due."""
        if sample.motion.cut:
            self._end_shot(sample.t)
        self._recent.append(sample.motion)
        for track in [body.track for body in self.present] + self.cars.tracks:
            track.carry(sample.motion)
        self._previous = sample
        if sample.unusable:
            self._recent.clear()
        elif self._is_due(sample):
            self._look(sample)

    def forget(self, before_s: float) -> None:
        self.bodies = [body for body in self.bodies if body.ended_s is None or body.ended_s >= before_s]
        for body in self.bodies:
            body.forget(before_s)
        self.cars.forget(before_s)

    def _is_due(self, sample: Sample) -> bool:
        if self._looked is None:
            # Fast movement can pass for a run of cuts, and looking at every one of them would be slow.
            return not sample.motion.cut or sample.t == 0 or sample.last or sample.motion.step_s > LOOK_EVERY_S
        waited_s = sample.t - self._looked.t
        if sample.last or waited_s >= IDLE_LOOK_EVERY_S:
            return True
        if waited_s < LOOK_EVERY_S:
            return False
        change = np.abs(sample.grey.astype(np.int16) - self._looked.grey)[::2, ::2]
        return bool(np.count_nonzero(change > CHANGED_LEVELS) >= CHANGED_PIXELS)

    def _end_shot(self, t: float) -> None:
        for body in self.present:
            if self._looked and body.is_shown(self._looked.t) and self._previous:
                body.track.place(body.track.box)
                body.show(self._looked.t, self._previous.t)
            body.ended_s = t
        self.cars.end_shot()
        self._foreground = Foreground(self._size)
        self._recent, self._looked, self._furniture = [], None, []

    def _look(self, sample: Sample) -> None:
        t, bodies = sample.t, self.present
        last_look_s = self._looked.t if self._looked else t
        active = self.in_view
        people, cars = self.search.everywhere(sample.rgb, [b.track.box for b in active], self._looked is None)
        image = self.search.image
        self.cars.update(cars, image, self._recent)
        blobs = self._foreground.blobs(views.lifted(sample.rgb), self._drift())
        people = distinct(self.search.sweep(t, self._looked is None), [p for p in people if p.score >= SURE]) + [
            p for p in people if p.score < SURE
        ]
        matched = tracking.match([body.track for body in bodies], people, image)
        claimed = list(matched.values())
        fresh = [each for each in people if each.score >= SURE and all(each is not other for other in claimed)]
        fresh = distinct(fresh, claimed)[len(claimed) :]

        taken = np.array([each.box for each in claimed + fresh]).reshape(-1, 4)
        blobs = [
            blob
            for blob in blobs
            if boxes.inside(blob, boxes.grown(taken, 1.3)).sum() < 0.4
            and boxes.inside(taken, blob).max(initial=0) < 0.7
        ]
        missing = [body for body in active if body.track not in matched and self._in_the_open(body, taken)]
        traces = {body: _trace(body.track.box, blobs) for body in missing}
        for body, trace in traces.items():
            body.lead.box = boxes.clipped(body.track.box, self._size) if trace is None else trace
        expected = np.array([body.lead.box for body in missing] + self.cars.boxes).reshape(-1, 4)
        self._way = (self._way + 1) % 3
        strays = [
            Lead(blob, self._way)
            for blob in blobs
            if boxes.inside(blob, expected).sum() < 0.3 and not self._is_furniture(image, blob)
        ][:1]
        settled = [
            b
            for b in missing
            if b.is_down and b.found and b.found.holds(image, b.track.anchor) and t - b.track.seen_s > 2
        ]
        closer = self.search.closer([body.lead for body in missing if body not in settled] + strays)
        closer = distinct(closer, claimed + fresh)[len(claimed + fresh) :]
        matched |= tracking.match([body.track for body in bodies if body.track not in matched], closer, image)
        fresh += [each for each in closer if all(each is not other for other in matched.values())]

        found = []
        everybody = np.array([each.box for each in [*matched.values(), *fresh]]).reshape(-1, 4)
        for body in bodies:
            placed_s, trace = body.track.placed_s, traces.get(body)
            if detection := matched.get(body.track):
                tracking.sight(body.track, detection, image, alone=boxes.inside(detection.box, everybody).sum() < 1.15)
            elif (
                trace is not None
                and (body.is_down or t - body.track.seen_s < FOLLOW_BLIND_S)
                and not (body.look and body.look["nobody"] > 0.7)
            ):
                body.track.place(trace)
            else:
                self._miss(body, image, last_look_s)
                continue
            body.show(placed_s if t - placed_s <= BRIDGED_S else t, t)
            found.append(body)
        found += self._admit(fresh, image, t)
        for body in found:
            body.found = Glimpse.of(t, image, body.track.box)
        self._reader.read(t, image, found)
        self._foreground.learn([body.track.box for body in self.present if body.is_shown(t)], t - last_look_s)
        self._recent, self._looked = [], sample

    def _drift(self) -> float:
        corners = after = np.array([0, 0, *self._size], float)
        for motion in self._recent:
            after = moved(after, motion.camera)
        return float(np.abs(after - corners).max())

    def _in_the_open(self, body: Body, others: Array) -> bool:
        """Whether somebody who was not found should have been: neither behind another nor out of the picture."""
        box = body.track.box
        in_picture = boxes.area(boxes.clipped(box, self._size)) > 0.5 * boxes.area(box)
        return bool(in_picture and boxes.inside(box, others).sum() < (0.9 if body.is_down else 0.4))

    def _miss(self, body: Body, image: Image, last_look_s: float) -> None:
        track, t = body.track, body.track.times[-1]
        if body.is_down and body.found and body.found.holds(image, track.anchor):
            shown = body.is_shown(last_look_s)
            track.place(track.anchor, by_flow=False)
            body.show(last_look_s if shown else t, t)
            body.readings.append(replace(body.readings[-1], glimpse=replace(body.found, t=t), seen=False))
        elif not body.is_down:
            if body.is_shown(last_look_s) and track.sightings > 1:
                body.show(last_look_s, (last_look_s + t) / 2)
            if t - track.placed_s > LOST_AFTER_S:
                body.ended_s = t

    def _is_furniture(self, image: Image, box: Array) -> bool:
        return any(boxes.iou(each.box, box) > 0.4 and each.holds(image, each.box) for each in self._furniture)

    def _admit(self, fresh: list[Detection], image: Image, t: float) -> list[Body]:
        """Start a track for each newcomer, checking first any that may be a chair or a heap of clothes."""
        admitted, checks = [], 0
        for detection in fresh:
            width, height = boxes.sides(detection.box)
            plain = not detection.doubtful and (detection.score > 0.97 or height > 1.8 * width)
            moving = self._foreground.share(detection.box) > 0.2
            look = None
            if not plain and not moving:
                if checks == MOST_CHECKS or self._is_furniture(image, detection.box):
                    continue
                checks += 1
                look = self._reader.look(image, detection.box)
                if look["nobody"] > NOBODY:
                    self._furniture = [*self._furniture[-30:], Glimpse.of(t, image, detection.box)]
                    continue
            body = Body(tracking.start(self._ids, detection, image, self._recent), Lead(detection.box), t, look=look)
            body.looked = Glimpse.of(t, image, detection.box) if look else None
            body.show(body.track.times[0], t)
            admitted.append(body)
        self.bodies += admitted
        return admitted


def _trace(box: Array, blobs: list[Array]) -> Array | None:
    """The box of the change in the scene that somebody last in `box` accounts for."""
    near = [blob for blob in blobs if boxes.inside(blob, boxes.grown(box, 1.3)) > 0.3]
    if not near:
        return None
    trace = boxes.enclosing(np.array(near))
    return trace if 0.15 < boxes.area(trace) / boxes.area(box) < 4 else None
