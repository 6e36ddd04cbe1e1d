"""Sums over an incident. Two cameras may show one scene, so what overlaps on the clock is never added up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from math import inf

from typing_extensions import TypedDict

from webapp.analyses.labels import urgency
from webapp.review.corrected import ReviewedEvent, certainty


class ActionTime(TypedDict):
    label: str
    confirmed_s: float
    likely_s: float
    possible_s: float


def time_per_action(clips: Iterable[tuple[float | None, list[ReviewedEvent]]]) -> list[ActionTime]:
    """From each clip's offset and events. A second counts once, under its firmest event. Most urgent first."""
    spans: defaultdict[str, list[tuple[str, int, float, float]]] = defaultdict(list)
    for number, (offset_s, events) in enumerate(clips, 1):
        clock = number if offset_s is None else 0  # a clip whose time is unknown has a clock of its own
        for event in events:
            start_s, end_s = (event["start_s"] + (offset_s or 0), event["end_s"] + (offset_s or 0))
            spans[event["label"]].append((certainty(event), clock, start_s, end_s))
    times = []
    for label in sorted(spans, key=lambda label: (urgency(label), label)):
        confirmed, firm, every = (
            _covered_s(span[1:] for span in spans[label] if span[0] not in weaker)
            for weaker in (("likely", "possible"), ("possible",), ())
        )
        likely, possible = round(firm - confirmed, 3), round(every - firm, 3)
        times.append(ActionTime(label=label, confirmed_s=confirmed, likely_s=likely, possible_s=possible))
    return times


def _covered_s(spans: Iterable[tuple[int, float, float]]) -> float:
    total_s = 0.0
    reached: dict[int, float] = {}
    for clock, start_s, end_s in sorted(spans):
        reached_s = reached.get(clock, -inf)
        total_s += max(end_s - max(start_s, reached_s), 0)
        reached[clock] = max(reached_s, end_s)
    return round(total_s, 3)


def tracks_over_time(spans: Iterable[tuple[int, float, float]]) -> list[tuple[float, int]]:
    """From (clip, start, end), the moments at which the most spans in any one clip changes, with the new number."""
    edges = [(round(t, 3), clip, step) for clip, start_s, end_s in spans for t, step in ((start_s, 1), (end_s, -1))]
    counts: Counter[int] = Counter()
    steps: list[tuple[float, int]] = []
    for t, together in groupby(sorted(edges), lambda edge: edge[0]):
        for _, clip, step in together:
            counts[clip] += step
        counts = +counts
        most = max(counts.values(), default=0)
        if most != (steps[-1][1] if steps else 0):
            steps.append((t, most))
    return steps
