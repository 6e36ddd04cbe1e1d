"""One clip's rescue actions, on top of its people."""

from dataclasses import replace

import numpy as np

from ml.actions import cpr
from ml.actions.compressions import Compressions
from ml.actions.events import EventLog, Rule
from ml.actions.scenes import SceneJudge, Verdict
from ml.actions.timeline import ActionTimeline
from ml.people.body import Body
from ml.people.watch import PeopleWatch
from ml.settings.rescue import RescueSettings
from ml.types import RESCUE_ACTIONS, Frame, Summary
from ml.video.decode import Video
from ml.vision import boxes
from ml.vision.motion import Sample, working_size
from ml.vision.runtime import Array
from ml.vision.windows import Window, Windows

CPR = Rule(join_s=2.0)
CARE = Rule(join_s=2.1, likely_s=2.5)
POSSIBLE_FIT, LIKELY_FIT, LOOKS_LIKE_CPR_FIT = -6.0, -3.0, -5.0  # the shares that go with them are settings
CPR_WITHOUT_RHYTHM = Verdict(share=0.9, fit=0.0)
LEAST_CPR_FPS = 6
CROP_HANDICAP = 3.0  # any tight crop of two people looks somewhat like one carrying the other
LEAST_GROUP_PIXELS = 100
MOST_GROUP_SHARE = 0.35  # a larger group is seen well enough in the whole frame


def _strength(verdict: Verdict) -> float:
    return verdict.share if verdict.fit >= POSSIBLE_FIT else 0


class CareWatch:
    look_ahead_s = PeopleWatch.look_ahead_s

    def __init__(
        self, people: PeopleWatch, judge: SceneJudge, settings: RescueSettings, video: Video, events: EventLog
    ) -> None:
        self._possible = Verdict(settings.action_possible, POSSIBLE_FIT)
        self._likely = Verdict(settings.action_likely, LIKELY_FIT)
        self._looks_like_cpr = Verdict(settings.cpr_look, LOOKS_LIKE_CPR_FIT)
        self._people, self._judge, self._video, self._events = people, judge, video, events
        self._size = working_size(video)
        self._windows, self._compressions, self._timeline = Windows(), Compressions(self._size), ActionTimeline()
        self._judged: tuple[Window, dict[str, Verdict]] | None = None
        self._unconfirmed: list[tuple[float, float, float]] = []
        self._shot_start_s = 0.0

    def see(self, sample: Sample) -> None:
        if sample.motion.cut:
            self._compressions.measure(sample.t, self._bodies)
        self._settle(self._windows.before(sample), sample.t)
        if sample.motion.cut:
            self._shot_start_s = sample.t
        self._people.see(sample)
        self._compressions.see(sample, self._bodies)
        if sample.last:
            self._compressions.measure(sample.t, self._bodies)
        self._settle(self._windows.add(sample), sample.end_s)

    def finish(self, until_s: float) -> list[Frame]:
        while self._unconfirmed and self._unconfirmed[0][1] <= until_s:
            start_s, end_s, share = self._unconfirmed.pop(0)
            if not any(start_s - 0.5 <= t <= end_s + 0.5 for t in self._compressions.times_s[-30:]):
                self._events.note("cpr", (start_s, end_s), CPR, share / 2, False, key="without rhythm")
        return self._timeline.label(self._people.finish(until_s))

    def summarise(self, summary: Summary) -> Summary:
        summary = self._people.summarise(summary)
        report = cpr.report(self._compressions.times_s, self._compressions.lost_s, self._video.timing != "assumed")
        # With too few frames to time a compression, finding no CPR would say nothing.
        too_slow = self._video.photograph or self._video.fps < LEAST_CPR_FPS
        actions = [action for action in RESCUE_ACTIONS if not (action == "cpr" and too_slow)]
        return {**summary, "cpr": report, "looked_for": [*actions, *summary["looked_for"]]}

    @property
    def _bodies(self) -> list[Body]:
        return self._people.follower.in_view

    def _settle(self, window: Window | None, now_s: float) -> None:
        if window:
            self._note(window, self._verdicts(window))
        for t, rhythm, confidence in self._compressions.settle(self._bodies):
            shot_start_s = self._shot_start_s if t >= self._shot_start_s else 0
            span = max(t - rhythm.period_s, shot_start_s), min(t + rhythm.period_s, now_s)
            self._people.alarms.care_given(t, rhythm.place)
            self._events.note("cpr", span, CPR, confidence, True)
            self._timeline.add("cpr", *span, rank=2)

    def _verdicts(self, window: Window) -> dict[str, Verdict]:
        rhythm = self._compressions.unexplained
        if rhythm is None and self._judged and window.repeats(self._judged[0]):
            return self._judged[1]
        verdicts = self._judge.judge(window, None, trusted=["cpr"])
        settled = any(verdict.reaches(self._likely) for verdict in verdicts.values())
        if not settled and (group := self._group(window, rhythm)) is not None:
            closer = self._judge.judge(window, group, trusted=["cpr"])
            closer = {label: replace(each, fit=each.fit - CROP_HANDICAP) for label, each in closer.items()}
            verdicts = {label: max(verdicts[label], closer[label], key=_strength) for label in verdicts}
        self._judged = window, verdicts
        return verdicts

    def _group(self, window: Window, rhythm: Array | None) -> Array | None:
        """The region of the people most worth a closer look: at a rhythm, around somebody down, or the largest pair."""
        found = np.array([body.track.box_at(window.middle.t) for body in self._bodies]).reshape(-1, 4)
        touching = boxes.iou(boxes.grown(found, 1.2), found) > 0
        groups = []
        for body, box, near in zip(self._bodies, found, touching, strict=True):
            at_rhythm = rhythm is not None and bool(((box[:2] <= rhythm) & (rhythm <= box[2:])).all())
            if near.any() and (at_rhythm or near.sum() > 1):
                region = boxes.clipped(boxes.square(boxes.enclosing(found[near]), 1.15), self._size)
                share = boxes.area(region) / np.prod(self._size)
                if boxes.sides(region).max() >= LEAST_GROUP_PIXELS and share < MOST_GROUP_SHARE:
                    groups.append(((at_rhythm, body.is_down, float(boxes.area(box))), region))
        return max(groups, key=lambda group: group[0])[1] if groups else None

    def _note(self, window: Window, verdicts: dict[str, Verdict]) -> None:
        span = window.start_s, window.end_s
        for label, verdict in verdicts.items():
            if label == "cpr":
                if verdict.reaches(self._looks_like_cpr):
                    self._compressions.looks_like_cpr(*span, verdict.share)
                if verdict.reaches(CPR_WITHOUT_RHYTHM):
                    self._unconfirmed.append((*span, verdict.share))
            elif verdict.reaches(self._possible):
                likely = self._events.note(label, span, CARE, verdict.share, verdict.reaches(self._likely))
                if likely:
                    self._timeline.add(label, *span, rank=verdict.share)
