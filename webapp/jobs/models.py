from datetime import timedelta

from django.db import models
from django.utils import timezone

HEARTBEAT_S = 3
# Long enough that a machine under load is not taken for dead, short enough to resume a job within a minute.
SILENT_AFTER = timedelta(seconds=30)


class Job(models.Model):
    """Work for a worker. A job that has ended never changes again; a retry is a new job."""

    class Kind(models.TextChoices):
        """Each kind has its own queue and worker process."""

        ANALYSIS = "analysis"
        PLAYBACK = "playback"
        EXPORT = "export"
        TRAINING = "training"  # also comparisons and trials of variants: all of an admin's work on models

    class Lane(models.IntegerChoices):
        """A job gives way to those in an earlier lane."""

        SHORT = 0
        MEDIUM = 1
        LONG = 2

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0)
    left_s = models.FloatField(null=True)
    cause = models.TextField(blank=True)  # of a failure, in words for the user
    claim = models.UUIDField(null=True)  # new at each pick-up; a worker may write only while it holds it
    interruptions = models.PositiveSmallIntegerField(default=0)
    queued_at = models.DateTimeField(default=timezone.now)
    length_s = models.FloatField(default=0)  # of the footage to work through; 0 if that is not known
    lane = models.PositiveSmallIntegerField(choices=Lane, default=Lane.SHORT)
    pushed_at = models.DateTimeField(null=True)  # when somebody last moved it to the front
    heartbeat_at = models.DateTimeField(null=True)  # goes on while a worker keeps it paused
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["status", "kind", "queued_at"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    kind = models.CharField(max_length=20, choices=Job.Kind)
    ready = models.BooleanField(default=False)  # false while it loads the default model
    device = models.CharField(max_length=200, blank=True)  # blank until it has loaded a model
    loaded = models.JSONField(default=list)  # the names of the models in its memory
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
