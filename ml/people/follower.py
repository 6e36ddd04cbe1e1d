"""Keeping track of everybody in a clip: boxes are carried by flow, and corrected by a look a few times a second."""

from dataclasses import replace
from itertools import combinations, count

import numpy as np

from ml.actions.posture import LYING
from ml.people.body import Body, Glimpse
from ml.people.cars import Cars
from ml.people.effort import Effort
from ml.people.finder import Finder
from ml.people.newcomers import Newcomers
from ml.people.reader import PLAINLY_NOBODY, PostureReader
from ml.video.picture import Image, Size
from ml.vision import boxes, tracking
from ml.vision.camera_motion import moved
from ml.vision.detector import CERTAIN, SURE, Detector
from ml.vision.foreground import Foreground
from ml.vision.motion import Motion, Sample
from ml.vision.scout import Scan
from ml.vision.search import Lead, Strays

LOST_AFTER_S = 4.0
BRIDGED_S = 2.0  # an absence up to this long is drawn through
FOLLOW_BLIND_S = 3.0  # how long somebody on their feet is followed by their trace alone
NOBODY = 0.6
DOUBLE_SHARE = 0.7
PLAINLY_LYING = 0.8


class Follower:
    def __init__(self, detector: Detector, reader: PostureReader, size: Size) -> None:
        self._reader, self._size, self._effort = reader, size, Effort()
        self._detector, self._strays = detector, Strays()
        self.bodies: list[Body] = []
        self.cars = Cars()
        self._ids = count(1)
        self._foreground, self._newcomers = Foreground(size), Newcomers(reader, self._effort.newcomers)
        self._recent: list[Motion] = []  # since the last look
        self._looked_s: float | None = None

    @property
    def present(self) -> list[Body]:
        return [body for body in self.bodies if body.ended_s is None]

    @property
    def in_view(self) -> list[Body]:
        """Those who had a box at the last look."""
        return [body for body in self.present if self._looked_s is not None and body.is_shown(self._looked_s)]

    def see(self, sample: Sample, scan: Scan | None) -> None:
        if sample.motion.cut:
            self._end_shot(sample.t)
        self._recent.append(sample.motion)
        self.cars.carry(sample.motion)
        for body in self.present:
            body.carry(sample.motion)
        for body in self.in_view:
            body.feel(sample.motion)
        if sample.unusable:
            self._recent.clear()
        elif scan:
            self._look(sample.t, scan)
            self._recent, self._looked_s = [], sample.t

    def forget(self, before_s: float) -> None:
        self.bodies = [body for body in self.bodies if body.ended_s is None or body.ended_s >= before_s]
        for body in self.bodies:
            body.forget(before_s)
        self.cars.forget(before_s)

    def _end_shot(self, t: float) -> None:
        for body in self.in_view:
            body.show(body.track.placed_s, body.track.times[-1])
            body.track.place(body.track.box)
        for body in self.present:
            body.ended_s = t
        self.cars.end_shot()
        self._foreground, self._newcomers = Foreground(self._size), Newcomers(self._reader, self._effort.newcomers)
        self._strays, self._recent, self._looked_s = Strays(), [], None

    def _look(self, t: float, scan: Scan) -> None:
        in_view, image = self.in_view, scan.image
        last_look_s = t if self._looked_s is None else self._looked_s
        expected = np.array([body.track.box for body in in_view])
        blobs = [
            blob
            for blob in self._foreground.blobs(scan.bright, self._drift(), expected)
            if not self._newcomers.is_furniture(image, blob)
        ]
        finder = Finder(t, scan, self._detector, self._strays, self._foreground, self._effort.closer)
        finder.find(blobs, self.present, in_view)
        found = [body for body in self.present if self._place(body, finder, image, last_look_s)]
        found += self._admit(finder, image, t)
        down = [body.track.anchor for body in self.present if body.is_down]
        self._reader.read(t, scan, found, down, self._effort)
        for body in found:
            body.found = Glimpse.of(t, image, body.track.box)
            body.has_moved |= self._foreground.is_changed(body.track.box)
            if body.look and body.look["nobody"] > NOBODY and not body.is_vouched_for:
                body.dismiss(t)
                self._newcomers.reject(body.found)
        self._dismiss_doubles(t)
        shown = np.array([body.track.box for body in self.present if body.is_shown(t)])
        self.cars.update(scan.cars, image, self._recent, shown)
        self._foreground.learn(list(shown), t - last_look_s)

    def _dismiss_doubles(self, t: float) -> None:
        """The turned and closer looks can box a part of somebody who is down and already has a box."""
        down = [body for body in self.present if body.is_down and body.is_shown(t)]
        for older, newer in combinations(down, 2):
            one, other = older.track.box, newer.track.box
            both_plain = all(body.track.seen_s == t and body.track.best_score > CERTAIN for body in (older, newer))
            nested = max(boxes.inside(one, other).item(), boxes.inside(other, one).item()) > DOUBLE_SHARE
            established = newer.track.sightings > 3 and newer.track.seen_s == older.track.seen_s == t
            if nested and not both_plain and not established:
                newer.dismiss(t)

    def _drift(self) -> float:
        corners = after = np.array([0, 0, *self._size], float)
        for motion in self._recent:
            after = moved(after, motion.camera)
        return float(np.abs(after - corners).max())

    def _place(self, body: Body, finder: Finder, image: Image, last_look_s: float) -> bool:
        """Returns whether anything showed where they are."""
        track = body.track
        t, placed_s = track.times[-1], track.placed_s
        # Somebody who has fallen half out of the picture makes a poor crop, but still has a skeleton.
        empty = body.look and body.look["nobody"] > (PLAINLY_NOBODY if body.is_down and body.pose else NOBODY)
        if detection := finder.matched.get(body):
            tracking.sight(track, detection, image, alone=boxes.inside(detection.box, finder.boxes).sum() < 1.15)
        elif body in finder.traces and not empty and (body.is_down or t - track.seen_s < FOLLOW_BLIND_S):
            track.place(finder.traces[body])
        else:
            self._miss(body, image, last_look_s)
            return False
        body.show(placed_s if t - placed_s <= BRIDGED_S else t, t)
        return True

    def _miss(self, body: Body, image: Image, last_look_s: float) -> None:
        track, t = body.track, body.track.times[-1]
        was_shown = body.is_shown(last_look_s)
        if track.sightings == 1 and not body.is_vouched_for and not _is_plainly_lying(body):
            body.dismiss(t)
        elif body.found and body.lies_unchanged(image):
            track.place(track.anchor, by_flow=False)
            body.show(last_look_s if was_shown else t, t)
            body.readings.append(replace(body.readings[-1], glimpse=replace(body.found, t=t), seen=False))
        elif not body.is_down:
            if was_shown and track.sightings > 1:
                body.show(last_look_s, (last_look_s + t) / 2)
            if t - track.placed_s > LOST_AFTER_S:
                body.ended_s = t

    def _admit(self, finder: Finder, image: Image, t: float) -> list[Body]:
        admitted = []
        newcomers = self._newcomers.admit(t, image, finder.fresh, self._foreground)
        newcomers |= self._newcomers.admit_lying(t, image, finder.casualties)
        for detection, look in newcomers.items():
            body = Body(tracking.start(self._ids, detection, image, self._recent), Lead(detection.box), look=look)
            body.looked = Glimpse.of(t, image, detection.box) if look else None
            body.show(body.track.times[0], t)
            admitted.append(body)
        self.bodies += admitted
        return admitted


def _is_plainly_lying(body: Body) -> bool:
    by_look = (body.look or {}).get("lying", 0) > PLAINLY_LYING
    return by_look or bool(
        body.track.best_score > SURE and body.posture(body.track.seen_s, body.track.anchor)[LYING] > 0.95
    )
