"""What is known about one tracked person."""

from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from scipy.special import softmax

from ml.actions.posture import LYING
from ml.video.picture import Image, resized
from ml.vision import boxes
from ml.vision.camera_motion import moved
from ml.vision.detector import CERTAIN, CLEAR
from ml.vision.motion import Motion
from ml.vision.pose import GOOD_ENOUGH, Pose
from ml.vision.runtime import Array
from ml.vision.search import Lead
from ml.vision.track import Track

MEMORY_S = 0.6
MOST_STIRRING = 0.6  # so that one jolt does not pass for steady movement
LEGS_FROM = 0.7  # of the way down an upright body
SAME_PICTURE = 0.8  # correlation


def thumbnail(image: Image, box: Array) -> Array:
    """The picture in a box, too coarse to be upset by noise. The product of two is their correlation."""
    small = resized(boxes.patch(image, box), (12, 12)).astype(np.float32).ravel()
    small -= small.mean()
    return np.asarray(small / max(float(np.linalg.norm(small)), 1e-6))


def _alike_in_shape(some: Array, box: Array) -> Array:
    """From 0 to 1, for a box or each of several."""
    ratios = np.maximum(boxes.sides(some), 1) / np.maximum(boxes.sides(box), 1)
    return np.asarray(np.minimum(ratios, 1 / ratios).prod(-1))


@dataclass(frozen=True)
class Glimpse:
    """A box and its picture at one time, kept to tell whether something worked out from them still holds."""

    t: float
    box: Array
    picture: Array

    @classmethod
    def of(cls, t: float, image: Image, box: Array) -> "Glimpse":
        return cls(t, box, thumbnail(image, box))

    def same_shape(self, box: Array) -> float:
        return float(_alike_in_shape(self.box, box))

    def holds(self, image: Image, box: Array) -> bool:
        return self.same_shape(box) > 0.7 and bool(self.picture @ thumbnail(image, box) > SAME_PICTURE)


@dataclass(frozen=True)
class Reading:
    glimpse: Glimpse
    evidence: Array  # log-odds of each posture
    pose: Pose | None
    pose_box: Array | None
    seen: bool  # by the detector, or as a change against the empty scene; otherwise only held in place


@dataclass(eq=False)
class Body:
    track: Track
    lead: Lead
    readings: list[Reading] = field(default_factory=list)
    pose: Pose | None = None
    posed: Glimpse | None = None
    look: dict[str, float] | None = None  # what the crop was taken for
    looked: Glimpse | None = None
    upright: Array | None = None  # their box when last plainly on their feet
    found: Glimpse | None = None  # the last time that anything showed where they were
    shown: list[tuple[float, float]] = field(default_factory=list)  # stretches in which they have a box
    ended_s: float | None = None
    has_moved: bool = False  # has differed from the empty scene, which furniture does not
    stirs: list[tuple[float, float]] = field(default_factory=list)  # time, and body lengths a second

    def posture(self, t: float, box: Array) -> Array:
        """The probability of each posture, from the readings near `t` whose box had the same shape."""
        recency = np.exp([-abs(each.glimpse.t - t) / MEMORY_S for each in self.readings])
        weights = recency * _alike_in_shape(np.array([each.glimpse.box for each in self.readings]), box) ** 2 + 1e-12
        return np.asarray(softmax(weights @ [each.evidence for each in self.readings] / weights.sum()))

    @property
    def upright_height(self) -> float:
        """0 for somebody never seen upright."""
        return 0.0 if self.upright is None else float(boxes.sides(self.upright)[1])

    @property
    def is_down(self) -> bool:
        return bool(self.readings) and self.readings[-1].evidence.argmax() == LYING

    @property
    def is_vouched_for(self) -> bool:
        """Whether there is better reason to call this a person than a doubtful box on something that keeps still."""
        jointed = self.track.best_score > CLEAR and self.pose is not None and self.pose.quality > GOOD_ENOUGH
        resting = np.linalg.norm(self.track.velocity) < 0.2 * boxes.sides(self.track.box).max()
        flicker = resting and self.upright is None and (self.look or {}).get("nobody", 0) > 0.9
        return (self.has_moved and not flicker) or self.track.best_score > CERTAIN or jointed

    def lies_unchanged(self, image: Image) -> bool:
        return bool(self.is_down and self.found and self.found.holds(image, self.track.anchor))

    def carry(self, motion: Motion) -> None:
        self.track.carry(motion)
        if self.upright is not None:
            self.upright = moved(self.upright, motion.camera)

    def feel(self, motion: Motion) -> None:
        """Note how restless they are: all of somebody who is down, and the legs of anybody else."""
        box = self.track.box
        part = box if self.is_down else box + np.array([0, LEGS_FROM * boxes.sides(box)[1], 0, 0])
        speed = motion.restlessness(part, boxes.square(box, 1.6))
        self.stirs.append((motion.t, speed / max(boxes.sides(box).max(), 1)))

    def stirring(self, t: float, reach_s: float) -> float:
        return fmean([min(speed, MOST_STIRRING) for at, speed in self.stirs if abs(at - t) <= reach_s] or [0])

    def reading_near(self, t: float) -> Reading:
        return min(self.readings, key=lambda reading: abs(reading.glimpse.t - t))

    def show(self, start_s: float, end_s: float) -> None:
        if self.shown and start_s <= self.shown[-1][1]:
            start_s = self.shown.pop()[0]
        self.shown.append((start_s, end_s))

    def dismiss(self, t: float) -> None:
        """It was nobody, or somebody already tracked. Frames that are not yet final lose its box."""
        self.ended_s, self.shown, self.readings = t, [], []

    def is_shown(self, t: float) -> bool:
        return any(start_s <= t <= end_s for start_s, end_s in self.shown)

    def while_shown(self, t: float, start_s: float, end_s: float) -> tuple[float, float]:
        """The part of a span in which they stayed in view. Where they were before or after that is only a guess."""
        first_s, last_s = next(span for span in self.shown if span[0] <= t <= span[1])
        return max(start_s, first_s), min(end_s, last_s)

    def forget(self, before_s: float) -> None:
        self.track.forget(before_s)
        self.readings[:-1] = [reading for reading in self.readings[:-1] if reading.glimpse.t >= before_s]
        self.stirs = [stir for stir in self.stirs if stir[0] >= before_s]
        self.shown = [span for span in self.shown if span[1] >= before_s]
