"""Events about people: who is down, who runs, a running crowd, and somebody in a danger zone."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.actions.events import EventLog, Rule
from ml.people.body import Body
from ml.people.labels import State
from ml.vision import boxes
from ml.vision.ground import feet
from ml.vision.runtime import Array

LYING = Rule(join_s=2.0, least_s=0.3, likely_s=0.6)
RUNNING = Rule(join_s=1.0, least_s=0.5, likely_s=1.0)
CROWD = Rule(join_s=2.0, least_s=0.5, likely_s=1.5)
ZONE = Rule(join_s=1.5, least_s=0.2, likely_s=0.5)
STRONG = 0.65
CROWD_PEOPLE, CROWD_SHARE = 4, 0.4
SETTLING_S = 1.5  # the end of the fall itself does not count as moving
STIRRING = 0.08  # body lengths a second, in the part that moves most
STIRRING_S = 0.5


@dataclass
class _Down:
    since_s: float
    last_s: float
    seen_s: float
    stirred_s: float = 0.0
    attended: bool = False


class Alarms:
    def __init__(self, events: EventLog, zones: dict[str, Array]) -> None:
        self._events, self._zones = events, zones
        self._down: dict[Body, _Down] = {}

    def note(self, span: tuple[float, float], states: list[State], stirring: dict[Body, float]) -> None:
        self._lying(span, states, stirring)
        runners = [state for state in states if state.label == "running"]
        for state in runners:
            self._events.note(
                "running", span, RUNNING, state.confidence, state.confidence > STRONG, state.body.track.id
            )
        if len(runners) >= max(CROWD_PEOPLE, CROWD_SHARE * len(states)):
            self._events.note("crowd_running", span, CROWD, len(runners) / len(states), True)
        for name, outline in self._zones.items():
            for state in states:
                place = boxes.centre(state.box) if state.label == "lying" else feet(state.box)
                if cv2.pointPolygonTest(outline.astype(np.float32), tuple(place.tolist()), False) >= 0:
                    self._events.note("danger_zone", span, ZONE, 1.0, True, state.body.track.id, name, zone=name)

    def _lying(self, span: tuple[float, float], states: list[State], stirring: dict[Body, float]) -> None:
        t = span[0]
        for state in states:
            body, down = state.body, self._down.get(state.body)
            if state.label != "lying":
                if down and t - down.last_s > LYING.join_s:
                    del self._down[body]
                continue
            down = self._down.setdefault(body, _Down(t, t, t))
            down.last_s = t
            if state.last_seen_s is not None:
                self._events.note(
                    "lying",
                    span,
                    LYING,
                    state.confidence,
                    False,
                    body.track.id,
                    moved=down.stirred_s > STIRRING_S,
                    attended=down.attended,
                    last_seen_s=down.seen_s,
                )
                continue
            down.seen_s = t
            others = np.array([other.box for other in states if other.label not in ("lying", "running", "walking")])
            down.attended = bool(boxes.iou(boxes.grown(state.box, 1.2), others).any())
            if t - down.since_s > SETTLING_S and not down.attended and stirring.get(body, 0) > STIRRING:
                down.stirred_s += span[1] - t
            details = {"moved": down.stirred_s > STIRRING_S, "attended": down.attended}
            self._events.note(
                "lying", span, LYING, state.confidence, state.confidence > STRONG, body.track.id, **details
            )
        in_view = {state.body for state in states}
        for body, down in list(self._down.items()):
            if body in in_view:
                continue
            if body.is_down:
                ended = body.ended_s is not None and t >= body.ended_s
                self._events.prolong("lying", body.track.id, t if ended else span[1], last_seen_s=down.seen_s)
            if body.ended_s is not None and t >= body.ended_s:
                del self._down[body]
