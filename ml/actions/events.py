"""Merging labels, as they arrive, into events that only ever grow."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Any, cast

from ml.types import Event

MOST_OF_CLIP = 0.9


@dataclass(frozen=True)
class Rule:
    """When a run of labels is an event, and when that event is likely."""

    join_s: float  # a break up to this long does not end the event
    least_s: float = 0.0  # a shorter run is flicker
    likely_s: float = 0.0  # time with strong evidence that makes it likely


@dataclass
class _Run:
    start_s: float
    end_s: float
    event: Event | None = None
    noted_s: float = 0.0
    strong_s: float = 0.0
    confidence_s: float = 0.0


class EventLog:
    def __init__(self) -> None:
        self._ids = count(1)
        self._runs: dict[Hashable, _Run] = {}
        self._changed: dict[int, Event] = {}
        self._likely_labels: set[str] = set()
        self.clip_s = inf  # once known: a photograph or a very short clip cannot show anything for long

    def note(
        self,
        label: str,
        span: tuple[float, float],
        rule: Rule,
        confidence: float,
        strong: bool,
        person: int | None = None,
        key: Hashable = None,
        **details: Any,
    ) -> bool:
        """Returns whether the event is now likely.

        Spans of one label, person and key must come in order. `details` replace those noted before.
        """
        start_s, end_s = span
        run = self._runs.get((label, person, key))
        if run is None or start_s - run.end_s > rule.join_s:
            run = self._runs[label, person, key] = _Run(start_s, start_s)
        new_s = max(end_s - max(start_s, run.end_s), 1e-6)
        run.end_s = max(run.end_s, end_s)
        run.noted_s += new_s
        run.strong_s += new_s * strong
        run.confidence_s += new_s * confidence
        if run.noted_s < min(rule.least_s, MOST_OF_CLIP * self.clip_s):
            return False
        likely = run.strong_s > 0 and run.strong_s >= min(rule.likely_s, MOST_OF_CLIP * self.clip_s)
        event = Event(
            id=run.event["id"] if run.event else next(self._ids),
            label=label,
            start_s=round(run.start_s, 3),
            end_s=round(run.end_s, 3),
            person=person,
            confidence=round(run.confidence_s / run.noted_s, 2),
            status="likely" if likely else "possible",
        )
        run.event = self._changed[event["id"]] = cast(Event, {**event, **details})
        if likely:
            self._likely_labels.add(label)
        return likely

    def prolong(self, label: str, person: int, end_s: float, **details: Any) -> None:
        """Carry a person's event on without new evidence, so its confidence and status stay as they are."""
        run = self._runs.get((label, person, None))
        if run and run.event:
            run.end_s = max(run.end_s, end_s)
            run.event = cast(Event, {**run.event, "end_s": round(run.end_s, 3), **details})
            self._changed[run.event["id"]] = run.event

    def changes(self) -> list[Event]:
        """The events that are new or different since the last call."""
        changed, self._changed = self._changed, {}
        return list(changed.values())

    def main_action(self, by_importance: Iterable[str]) -> str | None:
        return next((label for label in by_importance if label in self._likely_labels), None)
