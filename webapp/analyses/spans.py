"""Turning per-frame labels into stretches of time."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from ml.types import Frame

LAST_SEEN = "last_seen"


class LabelSpan(TypedDict):
    person: int
    label: str
    start_s: float
    end_s: float
    ongoing: bool


def extend_spans(ongoing: Iterable[LabelSpan], frames: Iterable[Frame]) -> list[LabelSpan]:
    """The spans that these frames lengthen, end or begin. A span ends at the first frame without its label."""
    spans = [span.copy() for span in ongoing]
    current = {span["person"]: span for span in spans}
    for frame in frames:
        t = frame["t"]
        labels = {person["id"]: LAST_SEEN if "last_seen_s" in person else person["label"] for person in frame["people"]}
        for person, span in list(current.items()):
            span["end_s"] = t
            if labels.get(person) != span["label"]:
                current.pop(person)["ongoing"] = False
        for person, label in labels.items():
            if person not in current:
                current[person] = LabelSpan(person=person, label=label, start_s=t, end_s=t, ongoing=True)
                spans.append(current[person])
    return spans
