"""Deciding which rhythms are CPR: those in a scene that looks like it, or made by somebody with the arms for it."""

from bisect import bisect_left

import numpy as np

from ml.actions.rhythm import Rhythm, RhythmMeter
from ml.people.body import Body
from ml.video.picture import Size
from ml.vision import boxes
from ml.vision.camera_motion import moved
from ml.vision.motion import Sample
from ml.vision.pose import ELBOWS, SHOULDERS, VISIBLE, WRISTS, Pose
from ml.vision.runtime import Array

MEASURE_EVERY_S = 0.4
LOOK_HOLDS_S = 4.0
WAIT_S = 4.5
SAME_STROKE = 0.6  # of a period
STRAIGHT_DOWN = 0.84  # the drop from shoulder to wrist, against the arm's length


class Compressions:
    """`times_s` only ever grows. `lost_s` are the times at which their place went out of view."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._meter = RhythmMeter()
        self._measured_s = 0.0
        self._waiting: list[Rhythm] = []
        self._looks: list[tuple[float, float, float]] = []
        self._place: Array | None = None
        self._at_place: set[Body] = set()
        self.times_s: list[float] = []
        self.lost_s: list[float] = []

    @property
    def unexplained(self) -> Array | None:
        """Where there is a rhythm that nothing has yet shown to be CPR."""
        return self._waiting[-1].place if self._waiting else None

    def looks_like_cpr(self, start_s: float, end_s: float, confidence: float) -> None:
        self._looks = [*self._looks[-3:], (start_s, end_s, confidence)]

    def see(self, sample: Sample, bodies: list[Body]) -> None:
        """Call `settle` before the first sample of a new shot."""
        if sample.motion.cut:
            self._waiting, self._looks = [], []
        self._meter.see(sample.motion)
        self._watch_place(sample, bodies)
        if sample.t - self._measured_s >= MEASURE_EVERY_S:
            self._measured_s = sample.t
            self.measure(sample.t, bodies, ending=False)

    def measure(self, t: float, bodies: list[Body], ending: bool = True) -> None:
        """Called from outside as a shot or the clip ends."""
        self._waiting = [rhythm for rhythm in self._waiting if t - rhythm.strokes_s[-1] < WAIT_S]
        if rhythm := self._meter.measure(ending):
            self._waiting.append(rhythm)
            if any(body.pose and _presses(body.pose) for body in _around(rhythm.place, bodies)):
                self.looks_like_cpr(rhythm.strokes_s[0], rhythm.strokes_s[-1], 0.7)

    def settle(self, bodies: list[Body]) -> list[tuple[float, Rhythm, float]]:
        """Accept the strokes that appearance now supports. Returns the time, rhythm and confidence of each."""
        accepted = []
        for rhythm in list(self._waiting):
            first_s, last_s = rhythm.strokes_s[0], rhythm.strokes_s[-1]
            looks = [sure for start, end, sure in self._looks if start < last_s and end + LOOK_HOLDS_S > first_s]
            if not looks:
                continue
            self._waiting.remove(rhythm)
            after_s = self.times_s[-1] + SAME_STROKE * rhythm.period_s if self.times_s else 0
            for t in rhythm.strokes_s[bisect_left(rhythm.strokes_s, after_s) :]:
                self.times_s.append(t)
                accepted.append((t, rhythm, (max(looks) + rhythm.purity) / 2))
                self._place, self._at_place = rhythm.place, set(_around(rhythm.place, bodies))
        return accepted

    def _watch_place(self, sample: Sample, bodies: list[Body]) -> None:
        if self._place is None:
            return
        self._place = moved(self._place, sample.motion.camera)
        nearest = max((body.track.box[3] for body in self._at_place), default=np.inf)
        blocked = any(body.track.box[3] > nearest for body in set(_around(self._place, bodies)) - self._at_place)
        in_picture = ((self._place >= 0) & (self._place <= self._size)).all()
        if sample.motion.cut or sample.unusable or blocked or not in_picture:
            self._place = None
            self.lost_s.append(sample.t - sample.motion.step_s / 2)


def _around(place: Array, bodies: list[Body]) -> list[Body]:
    return [
        body
        for body in bodies
        if (np.abs(place - boxes.centre(body.track.box)) < 0.55 * boxes.sides(body.track.box)).all()
    ]


def _presses(pose: Pose) -> bool:
    """Both arms straight, reaching down, with the hands together. Push-ups and walking keep the hands apart."""
    shoulders, elbows, wrists = (pose.joints[part] for part in (SHOULDERS, ELBOWS, WRISTS))
    arms = np.linalg.norm(elbows - shoulders, axis=1) + np.linalg.norm(wrists - elbows, axis=1)
    width = np.linalg.norm(shoulders[0] - shoulders[1])
    together = np.linalg.norm(wrists[0] - wrists[1]) < 0.45 * width
    facing = width > 0.4 * arms.mean()  # from the side, any two hands seem to be together
    straight_down = (wrists[:, 1] - shoulders[:, 1] > STRAIGHT_DOWN * arms).all()
    return bool(
        pose.quality > 0.6 and (pose.visibility[ELBOWS] > VISIBLE).all() and facing and straight_down and together
    )
