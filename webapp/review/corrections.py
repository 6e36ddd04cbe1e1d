"""Every change that a person makes to an event. The model's own columns are never written here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from ml import types
from ml.errors import BadOptions
from webapp.accounts.models import User
from webapp.analyses.labels import event_name, known_label
from webapp.analyses.models import Analysis, Event
from webapp.analyses.results import result_with
from webapp.analyses.templatetags.durations import clock
from webapp.audit.models import Entry
from webapp.review.thumbnails import renew_thumbnail

UNTOUCHED = {"verdict": "", "corrected_label": "", "corrected_start_s": None, "corrected_end_s": None}
# An event that ends this near the latest analysed frame can still grow: the models join labels across 2 s breaks,
# and scene actions are reported a few seconds late.
STILL_OPEN_S = 10.0


def team_labels(team_id: int) -> list[str]:
    """Every label that the team's people have given or confirmed. Teaching needs them to keep to one spelling."""
    reviewed = Event.objects.filter(analysis__clip__team=team_id, reviewed_at__isnull=False)
    pairs = reviewed.filter(verdict=Event.Verdict.CONFIRMED).values_list("corrected_label", "label").distinct()
    return sorted({corrected or label for corrected, label in pairs}, key=str.casefold)


def add_event(analysis: Analysis, user: User, label: str, start_s: float, end_s: float, person: int | None) -> Event:
    _check_span(analysis, start_s, end_s)
    if person is not None and not analysis.spans.filter(person=person).exists():
        raise BadOptions(f"This analysis has no person #{person}.")
    with transaction.atomic():
        Analysis.objects.select_for_update().values("pk").get(pk=analysis.pk)  # so that no two get one number
        last = analysis.events.aggregate(last=Max("number", default=0))["last"]
        event = analysis.events.create(
            number=max(last + 1, Event.FIRST_ADDED_NUMBER),
            label=known_label(label, team_labels(analysis.clip.team_id)),
            start_s=start_s,
            end_s=end_s,
            person=person,
            confidence=1.0,
            status="likely",
            verdict=Event.Verdict.CONFIRMED,
        )
        _record(event, user, f"Added {_in_words(event.as_result())}")
    renew_thumbnail(event)
    return event


def correct_event(
    event: Event,
    user: User,
    verdict: str | None = None,
    label: str | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
) -> None:
    """None leaves a part as it is. A new label confirms the event, as the model's certainty was about the old one."""
    with _changing(event):
        before, old_verdict = event.as_corrected(), event.verdict
        done = []
        label = label and known_label(label, [*team_labels(event.analysis.clip.team_id), event.label])
        if label and label != before["label"]:
            event.corrected_label = "" if label == event.label else label
            event.verdict = Event.Verdict.CONFIRMED
            done.append(f"relabelled as {event_name(label)}")
        if start_s not in (None, before["start_s"]):
            event.corrected_start_s = start_s
        if end_s not in (None, before["end_s"]):
            event.corrected_end_s = end_s
        after = event.as_corrected()
        if _span(after) != _span(before):
            _check_span(event.analysis, *_span(after), known_end_s=event.end_s)
            done.append(f"trimmed to {_times(after)}")
        event.verdict = verdict or event.verdict
        if verdict and verdict != old_verdict:
            done.append(verdict)
        if verdict == Event.Verdict.REJECTED or (after["label"], after["end_s"]) != (before["label"], before["end_s"]):
            _check_has_ended(event)
        if done:
            text = " and ".join(done)
            _record(event, user, f"{text[0].upper()}{text[1:]}")


def undo(event: Event, user: User) -> None:
    """Take back the latest step that stands. Taking back an addition rejects the event, and keeps its history."""
    with _changing(event):
        last, earlier, *_ = *event.corrections.filter(undoable=True).order_by("-pk")[:2], None, None
        if last is None:
            raise BadOptions("This event has no correction to undo.")
        last.undoable = False
        last.save(update_fields=["undoable"])
        first_state = UNTOUCHED | {"verdict": Event.Verdict.REJECTED if event.added else ""}
        for field, value in (earlier.state if earlier else first_state).items():
            setattr(event, field, value)
        _record(event, user, f"Undid: {last.text}", undoable=False)
        if earlier or not event.added:
            event.reviewed_by, event.reviewed_at = (earlier.author, earlier.made_at) if earlier else (None, None)
            event.save(update_fields=["reviewed_by", "reviewed_at"])


@contextmanager
def _changing(event: Event) -> Iterator[None]:
    """Work on the row as it is now, and decode a new thumbnail only once the database is free again."""
    with transaction.atomic():
        analysis = event.analysis
        event.refresh_from_db(from_queryset=Event.objects.select_for_update())
        event.analysis = analysis
        span = _span(event.as_corrected())
        yield
    if _span(event.as_corrected()) != span:
        renew_thumbnail(event)


def _record(event: Event, user: User, text: str, undoable: bool = True) -> None:
    state: dict[str, Any] = {field: getattr(event, field) for field in UNTOUCHED}
    event.reviewed_by, event.reviewed_at = user, timezone.now()
    event.save(update_fields=[*UNTOUCHED, "reviewed_by", "reviewed_at"])
    event.corrections.create(author=user, text=text, state=state, undoable=undoable)
    subject = f"{event.analysis.clip.name}, {_in_words(event.as_result())}"
    Entry.record(user, Entry.Action.CORRECTION, f"{subject}. {text}")


def _check_span(analysis: Analysis, start_s: float, end_s: float, known_end_s: float = 0.0) -> None:
    duration_s = max(result_with(analysis, [], [])["clip"]["duration_s"], known_end_s)
    if start_s >= end_s:
        raise BadOptions("An event must end after it starts.")
    if end_s > duration_s:
        raise BadOptions(f"An event must lie within the clip, which lasts {duration_s:g} seconds.")


def _check_has_ended(event: Event) -> None:
    """Otherwise a verdict on its first second would hide whatever the event goes on to become."""
    analysis = event.analysis
    if analysis.job.active and not event.added and event.end_s > analysis.summary["analysed_s"] - STILL_OPEN_S:
        raise BadOptions(
            "The model is still following this event. You can confirm it now, and correct it once it ends."
        )


def _span(event: types.Event) -> tuple[float, float]:
    return event["start_s"], event["end_s"]


def _times(event: types.Event) -> str:
    return " to ".join(f"{clock(round(t, 1))}.{round(round(t, 1) * 10) % 10}" for t in _span(event))


def _in_words(event: types.Event) -> str:
    return f"{event_name(event['label'])}, {_times(event)}"
