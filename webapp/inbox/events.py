"""Events as the inbox lists them: as corrected, from every analysis, most urgent first."""

from datetime import datetime, timedelta

from django.db.models import Count, Max
from django.urls import reverse
from typing_extensions import TypedDict

from ml import types
from webapp.accounts.models import User
from webapp.analyses.labels import event_name
from webapp.analyses.models import Event
from webapp.analyses.templatetags.durations import clock
from webapp.analyses.urgency import FIRST_NOT_URGENT, Tier, Tray
from webapp.inbox.filters import Filters
from webapp.inbox.sources import Source, source_of

IN_ORDER = ("urgency", "-analysis_id", "number")
JUDGED_AFTER_S = 2.0  # ml.people.alarms lets a fall settle, and then needs half a second of movement


class Item(TypedDict):
    source: Source
    event: types.Event
    name: str
    status: str  # likely, possible, confirmed or rejected
    remarks: list[str]
    urgency: int
    urgent: bool
    tier: str
    at: datetime | None  # when it began, if the time of recording is known
    url: str
    thumbnail: str | None
    came_back: bool
    acknowledged_by: str | None


class Alerts(TypedDict):
    urgent: int
    by_urgency: list[int]
    latest: int  # grows with each new urgent event


def items(user: User, filters: Filters, start: int, stop: int) -> list[Item]:
    # Two queries, so that the one that searches reads nothing but the index.
    chosen = list(filters.events(user).order_by(*IN_ORDER).values_list("pk", flat=True)[start:stop])
    events = Event.objects.filter(pk__in=chosen).defer("analysis__stored_summary").order_by(*IN_ORDER)
    return [
        _item(each) for each in events.select_related("analysis__clip__incident", "analysis__job", "acknowledged_by")
    ]


def alerts(user: User) -> Alerts:
    urgent = Filters().events(user).filter(urgency__lt=FIRST_NOT_URGENT)
    levels = list(urgent.values_list("urgency").annotate(count=Count("*"), latest=Max("pk")))
    counts = {urgency: count for urgency, count, _ in levels}
    return Alerts(
        urgent=sum(counts.values()),
        by_urgency=[counts.get(urgency, 0) for urgency in range(FIRST_NOT_URGENT)],
        latest=max((latest for *_, latest in levels), default=0),
    )


def _item(event: Event) -> Item:
    shown, recorded_at = event.as_corrected(), event.analysis.clip.recorded_at
    return Item(
        source=source_of(event.analysis),
        event=shown,
        name=event_name(shown["label"]),
        status=event.verdict or event.status,
        remarks=_remarks(event, shown),
        urgency=event.urgency,
        urgent=event.urgency < FIRST_NOT_URGENT,
        tier=Tier.of(event.urgency).label,
        at=recorded_at + timedelta(seconds=shown["start_s"]) if recorded_at else None,
        url=f"{reverse('result', args=[event.analysis_id])}?t={shown['start_s']}&event={event.number}",
        thumbnail=reverse("api:get_thumbnail", args=[event.analysis_id, event.number]) if event.thumbnail else None,
        came_back=event.tray == Tray.OPEN and event.acknowledged_urgency is not None,
        acknowledged_by=event.acknowledged_by.username if event.acknowledged_by else None,
    )


def _remarks(event: Event, shown: types.Event) -> list[str]:
    remarks = {
        "somebody beside them": shown.get("attended"),
        "too brief to judge movement": shown.get("moved") is False and event.end_s - event.start_s < JUDGED_AFTER_S,
        "moved while down": shown.get("moved"),
        f"lost from view at {clock(shown.get('last_seen_s', 0))}": "last_seen_s" in shown,
        shown.get("zone", ""): "zone" in shown,
        "added on review": event.added,
        f"relabelled from {event_name(event.label)}": shown["label"] != event.label,
    }
    return [words for words, holds in remarks.items() if holds]
