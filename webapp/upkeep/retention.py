"""Deleting clips once ONSCENE_KEEP_DAYS have passed, unless their incident is on hold."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.analyses.deletion import delete_clip
from webapp.analyses.models import Analysis, Clip
from webapp.audit.models import Entry
from webapp.incidents.models import Incident
from webapp.jobs.models import Job


def expired() -> QuerySet[Clip]:
    """Uploading or analysing a clip again starts its period again."""
    if not settings.KEEP_DAYS:
        return Clip.objects.none()
    cutoff = timezone.now() - timedelta(days=settings.KEEP_DAYS)
    in_use = Analysis.objects.filter(Q(job__queued_at__gte=cutoff) | Q(job__status__in=Job.ACTIVE))
    old = Clip.objects.filter(uploaded_at__lt=cutoff)
    return old.exclude(incident__on_hold=True).exclude(pk__in=in_use.values("clip"))


def delete_expired() -> None:
    for clip_id in list(expired().values_list("pk", flat=True)):
        # Asked again for each, because somebody may put its incident on hold while the others go.
        if clip := expired().filter(pk=clip_id).first():
            delete_clip(clip, None)


@transaction.atomic
def set_hold(incident: Incident, on_hold: bool, user: User) -> None:
    if Incident.objects.filter(pk=incident.pk).exclude(on_hold=on_hold).update(on_hold=on_hold):
        text = f"Put the incident {incident.name} on hold" if on_hold else f"Ended the hold on {incident.name}"
        Entry.record(user, Entry.Action.HOLD, text)
