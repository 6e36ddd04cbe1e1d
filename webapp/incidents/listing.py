"""A team's incidents as rows of a list."""

from django.db.models import F, Func, OuterRef, QuerySet, Subquery

from webapp.accounts.models import User
from webapp.analyses.models import Clip
from webapp.incidents.models import Incident


def incidents_of(user: User) -> QuerySet[Incident]:
    """Newest first, with `clip_count` and `starts_at`. Subqueries cost only for the rows of one page."""
    clips = Clip.objects.filter(incident=OuterRef("pk"))
    return user.team.incidents.order_by("-pk").annotate(
        clip_count=Subquery(clips.values(count=Func(F("pk"), function="COUNT"))),
        starts_at=Subquery(clips.filter(recorded_at__isnull=False).order_by("recorded_at").values("recorded_at")[:1]),
    )
