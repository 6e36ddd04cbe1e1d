"""Each person's label and speed at one moment, decided once the seconds after it have been seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ml.actions import posture
from ml.people.body import Body
from ml.settings.rescue import Rules
from ml.types import Person
from ml.video.picture import Size
from ml.vision import boxes
from ml.vision.ground import BodyScale, GroundPlane, is_whole
from ml.vision.pose import VISIBLE, Pose
from ml.vision.runtime import Array

SPEED_REACH_S = 0.9
PAPER_SPEED_S = 3.0
LEAST_PROBABILITY = 0.4
# Somebody has to be this much past the edge of a speed band to leave it, so that labels do not flicker.
STICKY = 0.12
SLIVER = 0.2  # width against height
STEPPING, STRIDING = 0.2, 0.45  # body lengths a second, in the legs


@dataclass(frozen=True)
class State:
    t: float
    body: Body
    box: Array
    label: str
    confidence: float
    speed_kmh: float | None
    last_seen_s: float | None

    @cached_property
    def _jitter(self) -> Array:
        on_feet = self.label in ("standing", "walking", "running")
        return self.body.track.jitter(self.t) if on_feet else np.zeros(4)

    def person(self, t: float, size: Size, scale: Array) -> Person:
        """As the result shows them at `t`, which may fall between samples. `scale` gives displayed pixels."""
        box = boxes.clipped(self.body.track.box_at(t) - self._jitter, size)
        person = Person(
            id=self.body.track.id,
            box=shown_box(box, scale),
            label=self.label,
            speed_kmh=None if self.speed_kmh is None else round(self.speed_kmh, 1),
        )
        reading = self.body.reading_near(t)
        if self.last_seen_s is not None:
            person["last_seen_s"] = self.last_seen_s
        elif reading.pose and reading.pose_box is not None and reading.pose.quality > 0.6:
            person["skeleton"] = _skeleton(reading.pose, reading.pose_box, box * boxes.at_both_corners(scale))
        return person


def _skeleton(pose: Pose, posed_in: Array, box: Array) -> list[list[int] | None]:
    """Between estimates a skeleton is stretched from the box that it was found in to the present one."""
    joints = (pose.joints - posed_in[:2]) / boxes.sides(posed_in) * boxes.sides(box) + box[:2]
    pixels = joints.round().astype(int).tolist()
    return [at if seen > VISIBLE else None for at, seen in zip(pixels, pose.visibility.tolist(), strict=True)]


def shown_box(box: Array, scale: Array) -> list[int]:
    return [round(value) for value in (box * boxes.at_both_corners(scale)).tolist()]


class Labeller:
    def __init__(self, rules: Rules, size: Size, ground: GroundPlane | None) -> None:
        self._rules, self._size, self._ground = rules, size, ground
        self._scale = BodyScale(size)
        self._labels: dict[Body, str] = {}

    def states(self, t: float, cut: bool, bodies: list[Body]) -> list[State]:
        if cut:
            self._scale = BodyScale(self._size)
        shown = {body: boxes.clipped(body.track.box_at(t), self._size) for body in bodies if body.is_shown(t)}
        shown = {body: box for body, box in shown.items() if not _is_sliver(box, self._size)}
        states = [self._state(t, body, box) for body, box in shown.items()]
        self._labels = {state.body: state.label for state in states}
        return states

    def _state(self, t: float, body: Body, box: Array) -> State:
        chances, reading = body.posture(t, box), body.reading_near(t)
        speed_kmh = self._speed(t, body, box, bool(chances.argmax() == posture.UPRIGHT))
        last_seen_s = None if reading.seen or not body.found else min(body.found.t, t)
        if self._rules == "paper":
            label = posture.paper_label(speed_kmh, reading.pose.trunk_deg if reading.pose else None)
            return State(t, body, box, label, body.track.score, speed_kmh, last_seen_s)
        label = posture.POSTURES[chances.argmax()] if chances.max() >= LEAST_PROBABILITY else "unknown"
        label = self._gait(t, body, speed_kmh) if label == "upright" else label
        return State(t, body, box, label, float(chances.max()), speed_kmh, last_seen_s)

    def _gait(self, t: float, body: Body, speed_kmh: float | None) -> str:
        label, before = posture.gait(speed_kmh), self._labels.get(body)
        if speed_kmh and before in {posture.gait(speed_kmh * (1 + sign * STICKY)) for sign in (-1, 1)}:
            label = str(before)
        legs = body.stirring(t, SPEED_REACH_S)
        if label != "standing" and body.track.camera_moved(t - SPEED_REACH_S, t + SPEED_REACH_S):
            # Speed is only as good as the cancelling of the camera's motion, so the legs have to agree.
            label = "standing" if legs < STEPPING / 2 else "walking" if legs < STRIDING else label
        # Somebody who paces, turns, or walks along with the camera gets nowhere in the picture, but their legs move.
        stepping = legs > STEPPING * (1 - 2 * STICKY if before == "walking" else 1)
        return "walking" if label == "standing" and stepping else label

    def _speed(self, t: float, body: Body, box: Array, upright: bool) -> float | None:
        span = (t - PAPER_SPEED_S, t) if self._rules == "paper" else (t - SPEED_REACH_S, t + SPEED_REACH_S)
        times, path = body.track.steady(*body.while_shown(t, *span))
        if self._ground:
            return self._ground.speed_kmh(times, path)
        whole = upright and is_whole(box, self._size)
        if whole:
            self._scale.learn(box)
        width, height = boxes.sides(box)
        length = max(width, height) if whole else max(width, height, body.upright_height)
        return self._scale.speed_kmh(times, path, length, whole)


def _is_sliver(box: Array, size: Size) -> bool:
    """The last of somebody who is leaving at the side of the picture."""
    width, height = boxes.sides(box)
    return bool(min(width, height) < 2 or (width < SLIVER * height and (box[0] < 2 or box[2] > size[0] - 2)))
