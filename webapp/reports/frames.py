"""Per-frame labels as people have corrected them. People correct events, so the frames under an event follow it."""

from collections.abc import Iterable, Iterator

from ml import types
from webapp.analyses.models import Analysis
from webapp.analyses.results import frames_between
from webapp.review.corrected import Corrected, ReviewedEvent, mark_of

WINDOW_S = 10
ABOUT_PEOPLE = (*types.PERSON_LABELS, *types.ALERTS)  # any other label is an action of the scene


def covers(event: types.Event, t: float) -> bool:
    return event["start_s"] <= t < event["end_s"] or t == event["start_s"]


def overlapping(events: Iterable[ReviewedEvent], start_s: float, end_s: float) -> list[ReviewedEvent]:
    return [event for event in events if event["start_s"] < end_s and event["end_s"] >= start_s]


def corrected_window(
    analysis: Analysis, corrected: Corrected, start_s: float, end_s: float
) -> list[tuple[types.Frame, list[ReviewedEvent]]]:
    """Each frame, with the events that cover it."""
    reviews = [(event, event["review"]["model"]) for event in corrected.events + corrected.rejected if mark_of(event)]
    changed = [(event, own) for event, own in reviews if own and own["start_s"] < end_s and own["end_s"] >= start_s]
    nearby = overlapping(corrected.events, start_s, end_s)
    window = []
    for frame in frames_between(analysis, start_s, end_s):
        events = [event for event in nearby if covers(event, frame["t"])]
        for event, own in changed:
            if covers(own, frame["t"]) and (event not in events or event["label"] != own["label"]):
                _withdraw(frame, own)
        for event in filter(mark_of, events):
            _assert(frame, event)
        window.append((frame, events))
    return window


def corrected_frames(analysis: Analysis, corrected: Corrected) -> Iterator[tuple[types.Frame, list[ReviewedEvent]]]:
    for start_s in range(0, int(analysis.summary["analysed_s"]) + 1, WINDOW_S):
        yield from corrected_window(analysis, corrected, start_s, start_s + WINDOW_S)


def _withdraw(frame: types.Frame, event: types.Event) -> None:
    if frame["action"] == event["label"]:
        frame["action"] = None
    for person in frame["people"]:
        if (person["id"], person["label"]) == (event["person"], event["label"]):
            person["label"] = "unknown"


def _assert(frame: types.Frame, event: types.Event) -> None:
    if event["label"] not in ABOUT_PEOPLE:
        frame["action"] = frame["action"] or event["label"]
    elif event["label"] in types.PERSON_LABELS:
        for person in frame["people"]:
            if person["id"] == event["person"]:
                person["label"] = event["label"]
