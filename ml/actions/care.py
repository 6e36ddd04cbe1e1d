"""One clip's rescue actions, on top of its people."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ml.actions import cpr
from ml.actions.compressions import Compressions
from ml.actions.events import EventLog, Rule
from ml.actions.scenes import SceneJudge, Verdict
from ml.actions.taught import Sighting, Taught
from ml.actions.timeline import ActionTimeline
from ml.lanes import Stage, ahead
from ml.people.body import Body
from ml.people.watch import PeopleWatch
from ml.settings.rescue import RescueSettings
from ml.types import RESCUE_ACTIONS, Cpr, Frame, Summary
from ml.video.decode import Video
from ml.vision import boxes
from ml.vision.motion import Sample, working_size
from ml.vision.runtime import Array
from ml.vision.scout import Scan
from ml.vision.windows import Window, Windows

CPR = Rule(join_s=2.0)
CARE = Rule(join_s=2.1, likely_s=2.5)
POSSIBLE_FIT, LIKELY_FIT, LOOKS_LIKE_CPR_FIT = -6.0, -3.0, -5.0  # the shares that go with them are settings
CPR_WITHOUT_RHYTHM = Verdict(share=0.9, fit=0.0)
LEAST_CPR_FPS = 6
CPR_REPORT_GROWTH = 1.01  # the report covers every stroke so far, so making it for each one would take quadratic time
CROP_HANDICAP = 3.0  # any tight crop of two people looks somewhat like one carrying the other
SAME_SCENE, SLIGHT_CHANGE = 0.95, 0.3  # a product of embeddings, and a share of the picture
LEAST_GROUP_PIXELS = 100
MOST_GROUP_SHARE = 0.35  # a larger group is seen well enough in the whole frame


def _strength(verdict: Verdict) -> float:
    return verdict.share if verdict.fit >= POSSIBLE_FIT else 0


@dataclass(frozen=True)
class _Embedded:
    window: Window
    embedding: Array  # of the whole picture
    repeats: bool  # nothing has changed since the window before


@dataclass(frozen=True)
class _Prepared:
    scan: Scan | None
    before: _Embedded | None  # the window that ends where the sample begins
    last: _Embedded | None  # the clip's last window


@dataclass(frozen=True)
class _Judged:
    embedding: Array
    verdicts: dict[str, Verdict]


def _with_windows(scanned: Iterable[tuple[Sample, Scan | None]], judge: SceneJudge) -> Stage[tuple[Sample, _Prepared]]:
    windows = Windows()
    latest: _Embedded | None = None
    steady = False  # the last two embeddings agree, so one window may go without its own

    def embedded(window: Window | None) -> _Embedded | None:
        nonlocal latest, steady
        if window is None:
            return None
        if latest and window.repeats(latest.window):
            return _Embedded(window, latest.embedding, True)
        if latest and steady and window.repeats(latest.window, but_for=SLIGHT_CHANGE):
            embedding, steady = latest.embedding, False
        else:
            embedding = judge.embed(window, None)
            steady = latest is not None and bool(embedding @ latest.embedding > SAME_SCENE)
        latest = _Embedded(window, embedding, False)
        return latest

    for sample, scan in scanned:
        yield sample, _Prepared(scan, embedded(windows.before(sample)), embedded(windows.add(sample)))


class CareWatch:
    look_ahead_s = PeopleWatch.look_ahead_s

    def __init__(
        self,
        people: PeopleWatch,
        judge: SceneJudge,
        taught: Taught | None,
        settings: RescueSettings,
        video: Video,
        events: EventLog,
    ) -> None:
        self._taught, self._own_labels = taught, taught.own_labels if taught else []
        self._likely_windows: Counter[str] = Counter()
        self._possible = Verdict(settings.action_possible, POSSIBLE_FIT)
        self._likely = Verdict(settings.action_likely, LIKELY_FIT)
        self._looks_like_cpr = Verdict(settings.cpr_look, LOOKS_LIKE_CPR_FIT)
        self._people, self._judge, self._video, self._events = people, judge, video, events
        self._size = working_size(video)
        self._compressions, self._timeline = Compressions(self._size), ActionTimeline()
        self._judged: _Judged | None = None
        self._unconfirmed: list[tuple[float, float, float]] = []
        self._shot_start_s = 0.0
        self._cpr: Cpr | None = None
        self._ended = False

    def prepare(self, samples: Iterable[Sample], depth: int) -> Stage[tuple[Sample, _Prepared]]:
        return ahead(_with_windows(self._people.prepare(samples, depth), self._judge), depth)

    def see(self, sample: Sample, prepared: _Prepared) -> None:
        if sample.motion.cut:
            self._compressions.measure(sample.t, self._bodies)
        self._settle(prepared.before, sample.t)
        if sample.motion.cut:
            self._shot_start_s = sample.t
        self._people.see(sample, prepared.scan)
        self._compressions.see(sample, self._bodies)
        if sample.last:
            self._ended = True
            self._compressions.measure(sample.t, self._bodies)
        self._settle(prepared.last, sample.end_s)

    def finish(self, until_s: float) -> list[Frame]:
        while self._unconfirmed and self._unconfirmed[0][1] <= until_s:
            start_s, end_s, share = self._unconfirmed.pop(0)
            if not any(start_s - 0.5 <= t <= end_s + 0.5 for t in self._compressions.times_s[-30:]):
                self._events.note("cpr", (start_s, end_s), CPR, share / 2, False, key="without rhythm")
        return self._timeline.label(self._people.finish(until_s))

    def summarise(self, summary: Summary) -> Summary:
        summary = self._people.summarise(summary)
        times_s, reported = self._compressions.times_s, len(self._cpr["compressions_s"]) if self._cpr else 0
        if len(times_s) > CPR_REPORT_GROWTH * reported or self._ended:
            self._cpr = cpr.report(times_s, self._compressions.lost_s, self._video.timing != "assumed")
        # With too few frames to time a compression, finding no CPR would say nothing.
        too_slow = self._video.photograph or self._video.fps < LEAST_CPR_FPS
        actions = [action for action in RESCUE_ACTIONS if not (action == "cpr" and too_slow)]
        # Nobody has said how much a team's own label matters, so it never hides a person down or an alert.
        own = (label for label, _ in self._likely_windows.most_common() if label in self._own_labels)
        return {
            **summary,
            "main_action": summary["main_action"] or next(own, None),
            "cpr": self._cpr,
            "looked_for": [*actions, *self._own_labels, *summary["looked_for"]],
        }

    @property
    def _bodies(self) -> list[Body]:
        return self._people.follower.in_view

    def _settle(self, ended: _Embedded | None, now_s: float) -> None:
        if ended:
            self._note(ended.window, self._judgement(ended))
        for t, rhythm, confidence in self._compressions.settle(self._bodies):
            shot_start_s = self._shot_start_s if t >= self._shot_start_s else 0
            span = max(t - rhythm.period_s, shot_start_s), min(t + rhythm.period_s, now_s)
            self._people.alarms.care_given(t, rhythm.place)
            self._events.note("cpr", span, CPR, confidence, True)
            self._timeline.add("cpr", *span, rank=2)

    def _judgement(self, ended: _Embedded) -> _Judged:
        window, embedding, rhythm = ended.window, ended.embedding, self._compressions.unexplained
        if rhythm is None and self._judged and ended.repeats:
            return self._judged
        verdicts = self._judge.judge(window, None, trusted=["cpr"], embedding=embedding)
        settled = any(verdict.reaches(self._likely) for verdict in verdicts.values())
        if not settled and (group := self._group(window, rhythm)) is not None:
            closer = self._judge.judge(window, group, trusted=["cpr"])
            closer = {label: replace(each, fit=each.fit - CROP_HANDICAP) for label, each in closer.items()}
            verdicts = {label: max(verdicts[label], closer[label], key=_strength) for label in verdicts}
        self._judged = _Judged(embedding, verdicts)
        return self._judged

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

    def _note(self, window: Window, judged: _Judged) -> None:
        span = window.start_s, window.end_s
        # The rhythm goes by the phrases alone, so that no teaching can change it.
        if (look := judged.verdicts["cpr"]).reaches(self._looks_like_cpr):
            self._compressions.looks_like_cpr(*span, look.share)
        sightings = [
            Sighting(label, verdict.share, verdict.reaches(self._likely))
            for label, verdict in judged.verdicts.items()
            if verdict.reaches(CPR_WITHOUT_RHYTHM if label == "cpr" else self._possible)
        ]
        for seen in self._taught.revise(sightings, judged.embedding) if self._taught else sightings:
            if seen.label == "cpr":
                if seen.confidence >= CPR_WITHOUT_RHYTHM.share:
                    self._unconfirmed.append((*span, seen.confidence))
            elif self._events.note(seen.label, span, CARE, seen.confidence, seen.strong):
                self._timeline.add(seen.label, *span, rank=seen.confidence)
                self._likely_windows[seen.label] += 1
