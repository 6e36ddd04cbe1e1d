"""Events about people: who is down, who runs, a running crowd, and somebody in a danger zone."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from ml.actions.events import EventLog, Rule
from ml.actions.posture import WALKING_KMH
from ml.people.body import Body
from ml.people.labels import State
from ml.vision import boxes
from ml.vision.detector import CLEAR
from ml.vision.ground import feet
from ml.vision.runtime import Array

LYING = Rule(join_s=2.0, least_s=0.3, likely_s=0.6)
RUNNING = Rule(join_s=1.0, least_s=0.5, likely_s=1.0)
CROWD = Rule(join_s=2.0, least_s=0.5, likely_s=1.5)
ZONE = Rule(join_s=1.5, least_s=0.2, likely_s=0.5)
STRONG = 0.65
STRONG_UNVOUCHED = 0.85
CROWD_PEOPLE, CROWD_SHARE = 4, 0.4
SETTLING_S = 1.5  # the end of the fall itself does not count as moving
STIRRING = 0.08  # body lengths a second, in the part that moves most
STIRRING_S = 0.5
CARE_HOLDS_S = 2.0

Span = tuple[float, float]


@dataclass
class _Down:
    since_s: float
    last_s: float
    seen_s: float
    stirred_s: float = 0.0
    attended: bool = False


class Alarms:
    def __init__(self, events: EventLog, zones: dict[str, Array], photograph: bool, lying_likely: float) -> None:
        self._lying_likely = lying_likely
        self._events, self._zones, self._photograph = events, zones, photograph
        self._down: dict[Body, _Down] = {}
        self._shot_start_s = 0.0
        self._care: deque[tuple[float, Array]] = deque(maxlen=20)

    def care_given(self, t: float, place: Array) -> None:
        """Whoever is down there is attended, though a close-up may show no more of the rescuer than their hands."""
        self._care.append((t, place))

    def note(self, span: Span, cut: bool, states: list[State]) -> None:
        if cut:
            self._shot_start_s = span[0]
        for state in states:
            if state.label == "lying":
                self._lying(span, state, states)
            self._danger(span, state)
        self._lost(span, {state.body for state in states})
        runners = [state for state in states if state.label == "running" and state.body.track.best_score > CLEAR]
        for each in runners:
            # Speed from body size needs the whole body's length, which is not seen from above.
            strong = each.confidence > STRONG and each.body.upright is not None
            self._events.note("running", span, RUNNING, each.confidence, strong, each.body.track.id)
        if len(runners) >= max(CROWD_PEOPLE, CROWD_SHARE * len(states)):
            self._events.note("crowd_running", span, CROWD, len(runners) / len(states), True)

    def _danger(self, span: Span, state: State) -> None:
        place = boxes.centre(state.box) if state.label == "lying" else feet(state.box)
        for name, outline in self._zones.items():
            if cv2.pointPolygonTest(outline.astype(np.float32), tuple(place.tolist()), False) >= 0:
                track = state.body.track
                self._events.note("danger_zone", span, ZONE, track.score, True, track.id, name, zone=name)

    def _lying(self, span: Span, state: State, states: list[State]) -> None:
        t, body = span[0], state.body
        down = self._down.setdefault(body, _Down(t, t, t))
        down.last_s = t
        lost = {} if state.last_seen_s is None else {"last_seen_s": state.last_seen_s}
        if not lost:
            down.seen_s = t
            down.attended = self._is_attended(state, states)
            # Beside a rescuer, flow cannot say whose movement it is.
            if t - down.since_s > SETTLING_S and not down.attended and body.stirring(t, 0.15) > STIRRING:
                down.stirred_s += span[1] - t
        strong = state.confidence > max(self._lying_likely, 0 if body.is_vouched_for else STRONG_UNVOUCHED)
        moved = {} if self._photograph else {"moved": down.stirred_s > STIRRING_S}
        details = {**moved, "attended": down.attended, **lost}
        self._events.note("lying", span, LYING, state.confidence, strong, body.track.id, None, **details)

    def _is_attended(self, casualty: State, states: list[State]) -> bool:
        """Somebody who walks past is not attending, but somebody who walks with a stretcher is."""
        carried = (casualty.speed_kmh or 0) > WALKING_KMH
        passing = ("lying",) if carried else ("lying", "walking", "running")
        others = [other.box for other in states if other.label not in passing and other.body.track.best_score > CLEAR]
        first_s = max(casualty.t - CARE_HOLDS_S, self._shot_start_s)
        last_s = min(casualty.t + CARE_HOLDS_S, casualty.body.ended_s or np.inf)
        care = [boxes.around(place, 1.0) for t, place in self._care if first_s <= t < last_s]
        beside = boxes.iou(boxes.grown(casualty.box, 1.2), np.array(others)).any()
        return bool(beside or boxes.iou(boxes.square(casualty.box, 1.5), np.array(care)).any())

    def _lost(self, span: Span, in_view: set[Body]) -> None:
        """Somebody who was down when last found stays in their event until they are found again or the shot ends."""
        for body, down in list(self._down.items()):
            ended = body.ended_s is not None and span[0] >= body.ended_s
            if body not in in_view and body.is_down:
                down.last_s = span[0]
                self._events.prolong("lying", body.track.id, span[0] if ended else span[1], last_seen_s=down.seen_s)
            if ended or span[0] - down.last_s > LYING.join_s:
                del self._down[body]
