"""Timelines as places from 0 to 100, which the page and the PDF each draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from ml import types
from webapp.analyses.labels import event_name, urgency
from webapp.analyses.templatetags.durations import clock
from webapp.reports.colours import label_colour
from webapp.reports.summary import Chip, Findings, by_importance
from webapp.review.corrected import certainty

TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400)
MOST_STEPS = 5
LEAST_WIDTH = 0.6  # so that a short event in a long clip still shows


@dataclass(frozen=True)
class Bar:
    left: float
    width: float
    kind: str  # a certainty, "gap", or "clip" for the time that a clip covers
    colour: str


@dataclass(frozen=True)
class Lane:
    name: str
    bars: list[Bar]


@dataclass(frozen=True)
class Tick:
    left: float
    text: str


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    ticks: list[Tick]
    legend: list[Chip]
    moment: float | None
    key: str = "Filled is likely, outlined is confirmed by a person, dashed is possible, and hatched is not analysed."


def timeline_of_clip(clip: Findings, moment_s: float | None) -> Timeline | None:
    """A lane for each label."""
    length_s, events = _length_s(clip), clip.corrected.events
    lanes = [
        Lane(event_name(label), [_extent(clip, 0, length_s), *_event_bars(clip, 0, length_s, label)])
        for label in sorted({event["label"] for event in events}, key=lambda label: (urgency(label), label))
    ]
    if gaps := _gap_bars(clip, 0, length_s):
        lanes.append(Lane("Not analysed", [_extent(clip, 0, length_s), *gaps]))
    return _timeline(lanes, length_s, [], moment_s)


def timeline_of_incident(clips: Sequence[Findings], moment_s: float | None) -> Timeline | None:
    """A lane for each clip whose time is known."""
    timed = [(clip, clip.offset_s) for clip in clips if clip.offset_s is not None]
    length_s = max((at_s + _length_s(clip) for clip, at_s in timed), default=0)
    lanes = [
        Lane(
            f"Clip {clip.number}",
            [_extent(clip, at_s, length_s), *_gap_bars(clip, at_s, length_s), *_event_bars(clip, at_s, length_s)],
        )
        for clip, at_s in timed
    ]
    labels = sorted({event["label"] for clip, _ in timed for event in clip.corrected.events}, key=urgency)
    legend = [Chip(event_name(label), "likely", label_colour(label)) for label in labels]
    return _timeline(lanes, length_s, legend, moment_s)


def _timeline(lanes: list[Lane], length_s: float, legend: list[Chip], moment_s: float | None) -> Timeline | None:
    if not lanes:
        return None
    step_s = next((step for step in TICK_STEPS_S if length_s / step <= MOST_STEPS), int(length_s / MOST_STEPS))
    ticks = [Tick(round(100 * t / length_s, 2), clock(t)) for t in range(0, int(length_s * 0.93) + 1, step_s)]
    moment = round(100 * moment_s / length_s, 2) if moment_s is not None and 0 <= moment_s <= length_s else None
    return Timeline(lanes, ticks, legend, moment)


def _length_s(clip: Findings) -> float:
    return max(0.001, clip.result["clip"]["duration_s"], *(event["end_s"] for event in clip.corrected.events))


def _extent(clip: Findings, at_s: float, length_s: float) -> Bar:
    return _bar(types.Span(start_s=0, end_s=_length_s(clip)), at_s, length_s, "clip", "unknown")


def _gap_bars(clip: Findings, at_s: float, length_s: float) -> list[Bar]:
    return [_bar(gap, at_s, length_s, "gap", "unknown") for gap in clip.result["gaps"]]


def _event_bars(clip: Findings, at_s: float, length_s: float, label: str | None = None) -> list[Bar]:
    """The most important come last, and so lie on top."""
    events = sorted(clip.corrected.events, key=by_importance, reverse=True)
    wanted = (event for event in events if label in (None, event["label"]))
    return [_bar(event, at_s, length_s, certainty(event), event["label"]) for event in wanted]


def _bar(span: types.Span | types.Event, at_s: float, length_s: float, kind: str, label: str) -> Bar:
    width = max(100 * (span["end_s"] - span["start_s"]) / length_s, LEAST_WIDTH)
    left = min(100 * (at_s + span["start_s"]) / length_s, 100 - width)
    return Bar(round(left, 2), round(width, 2), kind, label_colour(label))
