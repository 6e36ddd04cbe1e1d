"""What the inbox is narrowed to. The page and the API read the same query string."""

from datetime import UTC, date, datetime, time
from typing import Literal

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from ninja import Schema
from pydantic import Field

from webapp.accounts.models import User
from webapp.analyses.models import Analysis, Event
from webapp.analyses.urgency import Tier, Tray, labelled
from webapp.review.models import Note

NO_NUL = r"^[^\x00]*$"
CONFIRMED = Q(verdict=Event.Verdict.CONFIRMED)
STATUSES = {
    "confirmed": CONFIRMED,
    "likely": Q(urgency__in=Tier.values) & ~CONFIRMED,
    "possible": ~Q(urgency__in=Tier.values),
}


class Filters(Schema):
    show: Tray = Tray.OPEN
    incident: int | None = Field(default=None, ge=1, lt=2**63)
    label: str = Field(default="", max_length=200, pattern=NO_NUL, description="As corrected.")
    status: Literal["likely", "possible", "confirmed"] | None = None
    since: date | None = Field(default=None, description="The first day of recording, or else of upload, in UTC.")
    until: date | None = Field(default=None, description="The last such day.")
    q: str = Field(default="", max_length=100, pattern=NO_NUL, description="Words in names, places and notes.")
    page: int = Field(default=1, ge=1, le=1_000_000)

    def analyses(self, user: User) -> QuerySet[Analysis]:
        analyses = Analysis.objects.visible_to(user).alias(dated=Coalesce(F("clip__recorded_at"), "clip__uploaded_at"))
        if self.incident:
            analyses = analyses.filter(clip__incident=self.incident)
        if self.since:
            analyses = analyses.filter(dated__gte=datetime.combine(self.since, time.min, UTC))
        if self.until:
            analyses = analyses.filter(dated__lte=datetime.combine(self.until, time.max, UTC))
        for word in set(self.q.split()):
            analyses = analyses.filter(
                _has("clip__name", word)
                | _has("clip__place", word)
                | Q(clip__incident__in=user.team.incidents.filter(_has("name", word)))
                | Q(clip__in=Note.objects.filter(_has("text", word)).values("clip"))
            )
        return analyses

    def events(self, user: User) -> QuerySet[Event]:
        events = Event.objects.filter(tray=self.show)
        if self.label:
            events = events.filter(labelled(self.label))
        if self.status:
            events = events.filter(STATUSES[self.status])
        # A starter's event is listed only once a person has vouched for it. A rejected one keeps its tray.
        events = events.exclude(analysis__in=Analysis.objects.filter(version__starter=True), verdict="")
        # Last, because SQLite tests conditions in order and this is the dearest.
        return events.filter(analysis__in=self.analyses(user).values("pk"))


def _has(field: str, word: str) -> Q:
    """SQLite ignores case only in ASCII, so other words are tried in each usual case."""
    spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
    return Q(*((f"{field}__icontains", spelling) for spelling in spellings), _connector=Q.OR)
