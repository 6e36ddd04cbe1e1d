"""Writing what a pipeline yields. One transaction makes one numbered batch."""

from collections.abc import Sequence

from django.db import transaction

from ml.types import Update
from webapp.analyses.models import Analysis, Batch, Event, PersonSpan
from webapp.analyses.repeats import mark_repeats
from webapp.analyses.results import spans_of
from webapp.analyses.spans import extend_spans
from webapp.jobs.queue import report


@transaction.atomic
def store_updates(analysis: Analysis, updates: Sequence[Update], left_s: float | None = None) -> Batch:
    """`analysis.job` must hold the claim; otherwise this raises ClaimLost and stores nothing."""
    latest = updates[-1]
    report(analysis.job, progress=latest.progress, left_s=left_s)
    frames = [frame for update in updates for frame in update.frames]
    events = list({event["id"]: event for update in updates for event in update.events}.values())
    spans = extend_spans(spans_of(analysis.spans.filter(ongoing=True)), frames)

    Event.objects.bulk_create(
        [
            Event(
                analysis=analysis,
                number=event["id"],
                details={key: value for key, value in event.items() if key not in ("id", *Event.COLUMNS)},
                **{key: value for key, value in event.items() if key in Event.COLUMNS},
            )
            for event in events
        ],
        update_conflicts=True,
        unique_fields=["analysis", "number"],
        update_fields=[*Event.COLUMNS, "details"],
    )
    mark_repeats(analysis, [event["id"] for event in events])
    PersonSpan.objects.bulk_create(
        [PersonSpan(analysis=analysis, **span) for span in spans],
        update_conflicts=True,
        unique_fields=["analysis", "person", "start_s"],
        update_fields=["end_s", "ongoing"],
    )
    analysis.seq += 1
    analysis.stored_summary = latest.summary
    analysis.save(update_fields=["seq", "stored_summary"])
    return analysis.batches.create(
        seq=analysis.seq,
        progress=latest.progress,
        first_s=frames[0]["t"] if frames else None,
        last_s=frames[-1]["t"] if frames else None,
        frames=frames,
        events=events,
        spans=spans,
    )
