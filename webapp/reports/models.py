import secrets
from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from webapp.accounts.models import Team, User
from webapp.analyses.models import Analysis, Clip
from webapp.incidents.models import Incident
from webapp.jobs.models import Job


def new_slug() -> str:
    return secrets.token_urlsafe(24)


class ShareQuerySet(models.QuerySet["Share"]):
    def live(self) -> "ShareQuerySet":
        return self.filter(revoked_at=None, expires_at__gt=timezone.now())


class Share(models.Model):
    """A link to the report of an analysis or of an incident. It holds no copy of either."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="shares")
    analysis = models.ForeignKey(Analysis, models.CASCADE, null=True, related_name="shares")
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="shares")
    # The incident's clips when the link was made. Nobody has looked at what a later one would give away.
    clips = models.ManyToManyField(Clip, related_name="+")
    slug = models.CharField(max_length=40, unique=True, default=new_slug)
    preview = models.BooleanField(default=False)  # only the team can open it
    t = models.FloatField(null=True)  # the moment that it points at

    video = models.BooleanField(default=False)
    pictures = models.BooleanField(default=False)
    location = models.BooleanField(default=False)
    notes = models.BooleanField(default=False)
    names = models.BooleanField(default=False)
    blur = models.CharField(max_length=10, default="frame")

    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    views = models.PositiveIntegerField(default=0)

    objects = ShareQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Link {self.pk}"

    @property
    def status(self) -> str:
        return "revoked" if self.revoked_at else "live" if self.expires_at > timezone.now() else "expired"


class Export(models.Model):
    """An annotated MP4 of a clip or of a range. Links that ask for the same one use the same file."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="exports")
    job = models.OneToOneField(Job, models.PROTECT)
    start_s = models.FloatField(default=0)
    end_s = models.FloatField(null=True)
    blur = models.CharField(max_length=10)
    events_digest = models.CharField(max_length=64)  # of the corrected events, so that a later correction shows
    file = models.FileField(blank=True, max_length=200)

    def __str__(self) -> str:
        return f"Export {self.pk}"


@receiver(post_delete, sender=Export)
def remove_job_and_file(instance: Export, **_: Any) -> None:
    Job.objects.filter(pk=instance.job_id).delete()
    transaction.on_commit(lambda: instance.file.delete(save=False))
