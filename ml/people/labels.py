"""Each person's label and speed at one moment, decided once the seconds after it have been seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ml.actions import posture
from ml.people.body import Body
from ml.types import Person
from ml.video.picture import Size
from ml.vision import boxes
from ml.vision.ground import BodyScale, GroundPlane, is_whole
from ml.vision.pose import VISIBLE
from ml.vision.runtime import Array

Rules = Literal["onscene", "paper"]

SPEED_REACH_S = 0.9
PAPER_SPEED_S = 3.0
LEAST_PROBABILITY = 0.4
# Somebody has to be this much past the edge of a speed band to leave it, so that labels do not flicker.
STICKY = 0.12
TRAVELLING_KMH = 2.5


@dataclass(frozen=True)
class State:
    body: Body
    box: Array
    label: str
    confidence: float
    speed_kmh: float | None
    last_seen_s: float | None

    def person(self, t: float, size: Size, scale: Array) -> Person:
        """As the result shows them at `t`, which may fall between samples. `scale` gives displayed pixels."""
        box = boxes.clipped(self.body.track.box_at(t), size)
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
            placed = (reading.pose.joints - reading.pose_box[:2]) / boxes.sides(reading.pose_box) * boxes.sides(
                box
            ) + box[:2]
            joints = (placed * scale).round().astype(int).tolist()
            person["skeleton"] = [
                at if seen > VISIBLE else None for at, seen in zip(joints, reading.pose.visibility, strict=True)
            ]
        return person


def shown_box(box: Array, scale: Array) -> list[int]:
    return [round(value) for value in (box * np.tile(scale, 2)).tolist()]


class Labeller:
    def __init__(self, rules: Rules, size: Size, ground: GroundPlane | None) -> None:
        self._rules, self._size, self._ground = rules, size, ground
        self._scale = BodyScale(size)
        self._labels: dict[Body, str] = {}

    def states(self, t: float, cut: bool, bodies: list[Body]) -> list[State]:
        if cut:
            self._scale = BodyScale(self._size)
        shown = {body: boxes.clipped(body.track.box_at(t), self._size) for body in bodies if body.is_shown(t)}
        states = [self._state(t, body, box) for body, box in shown.items() if boxes.sides(box).min() >= 2]
        self._labels = {state.body: state.label for state in states}
        return states

    def _state(self, t: float, body: Body, box: Array) -> State:
        chances, reading = body.posture(t, box), body.reading_near(t)
        upright = chances.argmax() == posture.UPRIGHT
        speed_kmh = self._speed(t, body, box, bool(upright))
        last_seen_s = None if reading.seen or not body.found else min(body.found.t, t)
        if self._rules == "paper":
            label = posture.paper_label(speed_kmh, reading.pose.trunk_deg if reading.pose else None)
            return State(body, box, label, 1.0, speed_kmh, last_seen_s)
        if speed_kmh and speed_kmh > TRAVELLING_KMH and not body.upright_height:
            chances = chances * (8, 1, 1, 1) / (chances @ (8, 1, 1, 1))
        label = posture.POSTURES[chances.argmax()]
        if chances.max() < LEAST_PROBABILITY:
            label = "unknown"
        elif label == "upright":
            label = posture.gait(speed_kmh)
            if speed_kmh and self._labels.get(body) in {
                posture.gait(speed_kmh * (1 + sign * STICKY)) for sign in (-1, 1)
            }:
                label = self._labels[body]
        return State(body, box, label, float(chances.max()), speed_kmh, last_seen_s)

    def _speed(self, t: float, body: Body, box: Array, upright: bool) -> float | None:
        span = (t - PAPER_SPEED_S, t) if self._rules == "paper" else (t - SPEED_REACH_S, t + SPEED_REACH_S)
        times, path = body.track.steady(*span)
        if self._ground:
            return self._ground.speed_kmh(times, path)
        whole = upright and is_whole(box, self._size)
        if whole:
            self._scale.learn(box)
        width, height = boxes.sides(box)
        length = max(width, height) if whole else max(width, height, body.upright_height or 0)
        return self._scale.speed_kmh(times, path, length, whole)
