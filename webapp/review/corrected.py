"""An analysis as people have corrected it. Pages, reports and exports all take it from here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NotRequired, cast

from typing_extensions import TypedDict

from ml import types
from webapp.analyses.models import Analysis, Event

Mark = Literal["confirmed", "added", "trimmed", "rejected"]
Certainty = Literal["confirmed", "likely", "possible"]


class Review(TypedDict):
    mark: Mark  # a relabelled event is confirmed; a trimmed one has new times and no verdict
    by: str
    at: str
    model: types.Event | None  # the model's own version; null for an event that a person added


class ReviewedEvent(types.Event):
    review: NotRequired[Review]


@dataclass(frozen=True)
class Corrected:
    events: list[ReviewedEvent]  # in order of time, without the rejected
    rejected: list[ReviewedEvent]
    main_action: str | None
    cpr: types.Cpr | None  # null too once people have ruled out every CPR event


def corrected_version(analysis: Analysis, rows: Iterable[Event] | None = None) -> Corrected:
    """One query, or none when `rows` are the analysis's events, fetched with `reviewed_by`."""
    rows = list(analysis.events.select_related("reviewed_by") if rows is None else rows)
    every = sorted(map(reviewed_event, rows), key=lambda event: (event["start_s"], event["id"]))
    events = [event for event in every if mark_of(event) != "rejected"]
    overruled = {row.label for row in rows if not row.added and _is_overruled(row)}
    no_cpr = "cpr" in overruled and all(event["label"] != "cpr" for event in events)
    return Corrected(
        events=events,
        rejected=[event for event in every if mark_of(event) == "rejected"],
        main_action=_main_action(analysis.summary["main_action"], events, overruled),
        cpr=None if no_cpr else analysis.summary["cpr"],
    )


def reviewed_event(row: Event) -> ReviewedEvent:
    event = cast(ReviewedEvent, row.as_corrected())
    if row.reviewed_by and row.reviewed_at:
        mark = "added" if row.added and row.verdict == Event.Verdict.CONFIRMED else row.verdict or "trimmed"
        event["review"] = Review(
            mark=cast(Mark, mark),
            by=row.reviewed_by.username,
            at=row.reviewed_at.isoformat(timespec="seconds"),
            model=None if row.added else row.as_result(),
        )
    return event


def mark_of(event: ReviewedEvent) -> Mark | None:
    return event["review"]["mark"] if "review" in event else None


def certainty(event: ReviewedEvent) -> Certainty:
    """A person's word stands above the model's."""
    return "confirmed" if mark_of(event) in ("confirmed", "added") else event["status"]


def _is_overruled(row: Event) -> bool:
    return row.verdict == Event.Verdict.REJECTED or row.corrected_label not in ("", row.label)


def _main_action(models_own: str | None, events: list[ReviewedEvent], overruled: set[str]) -> str | None:
    """The model's choice stands until people take its events away, or confirm something more important."""
    confirmed = [event["label"] for event in events if certainty(event) == "confirmed"]
    firm = confirmed + [event["label"] for event in events if certainty(event) == "likely"]
    if models_own in overruled and models_own not in firm:
        candidates = firm
    else:
        candidates = [models_own, *confirmed] if models_own else confirmed
    ranks = {label: rank for rank, label in enumerate(types.BY_IMPORTANCE)}
    return min(candidates, key=lambda label: ranks.get(label, len(ranks)), default=None)
