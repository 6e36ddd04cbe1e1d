"""All of these belong to one team. A model's version does not: the catalogue is the whole server's."""

from pathlib import Path
from uuid import uuid4

from django.db import models
from django.urls import reverse

from ml.training import examples
from webapp.accounts.models import Team, User
from webapp.analyses.models import Event
from webapp.catalog.models import Version
from webapp.jobs.models import Job


class DataSet(models.Model):
    """An uploaded zip, which a job unpacks, or the team's reviewed events, which need no job."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="data_sets")
    name = models.CharField(max_length=255)
    key = models.UUIDField(default=uuid4)
    job = models.OneToOneField(Job, models.PROTECT, null=True)
    archive = models.FileField(blank=True)  # until it is unpacked
    skipped = models.JSONField(default=list)  # a name and a cause for each
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team"], condition=models.Q(job=None), name="one_data_set_of_reviews")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("data-set", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"data-sets/{self.key}"

    @property
    def ready(self) -> bool:
        return self.job is None or self.job.status == Job.Status.DONE

    @property
    def kept(self) -> "models.QuerySet[Example]":
        return self.examples.filter(dropped=False).order_by("pk")


class Example(models.Model):
    """A labelled stretch of footage. One made from an event uses its clip's files, and goes with the clip."""

    class Part(models.TextChoices):
        TRAIN = "train", "Training"
        TEST = "test"

    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="examples")
    name = models.TextField()  # of its file
    sha256 = models.CharField(max_length=64, db_index=True)
    source = models.TextField()  # the recording, all of whose examples are in one part
    part = models.CharField(max_length=10, choices=Part)
    label = models.CharField(max_length=200)
    dropped = models.BooleanField(default=False)

    # Times are the playback copy's. They differ from the file's own if the clip was analysed at another frame rate.
    start_s = models.FloatField()
    end_s = models.FloatField()
    length_s = models.FloatField()  # of the whole clip
    file_s_per_s = models.FloatField(default=1)

    original = models.FileField(max_length=200)
    playback = models.FileField(max_length=200, blank=True)
    thumbnail = models.FileField(max_length=200, blank=True)

    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)  # the event's, so that only a later review replaces a fix

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        """Of one that came in a zip. The examples of one file share it."""
        return f"{self.data_set.folder}/{self.sha256}"

    @property
    def file_span(self) -> tuple[float, float]:
        return self.start_s * self.file_s_per_s, self.end_s * self.file_s_per_s

    def overlaps(self, other: "Example") -> bool:
        """For two examples of one clip."""
        return max(self.file_span[0], other.file_span[0]) < min(self.file_span[1], other.file_span[1])

    def to_learn(self, path: Path) -> examples.Example:
        return examples.Example(path, self.label, self.source, *self.file_span)


class Run(models.Model):
    """Training a model, or teaching `parent`."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="runs")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT)
    data_set = models.ForeignKey(DataSet, models.SET_NULL, null=True, related_name="runs")

    name = models.CharField(max_length=100)  # of the model that it makes a version of
    architecture = models.CharField(max_length=100)
    settings = models.JSONField(default=dict)
    parent = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")

    stage = models.CharField(max_length=200, blank=True)
    epochs = models.JSONField(default=list)
    skipped = models.PositiveIntegerField(default=0)  # examples that it could not learn from or measure on
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{'Teaching' if self.teaches else 'Training'} {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def teaches(self) -> bool:
        return self.architecture == "rescue"


class Comparison(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="comparisons")
    job = models.OneToOneField(Job, models.PROTECT)
    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="comparisons")
    baseline = models.ForeignKey(Version, models.CASCADE, related_name="+")
    candidate = models.ForeignKey(Version, models.CASCADE, related_name="+")
    left_out = models.PositiveIntegerField(default=0)  # test examples from recordings that either was trained on
    baseline_fps = models.FloatField(default=0)
    candidate_fps = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.candidate} against {self.baseline}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def versions(self) -> tuple[Version, Version]:
        return self.baseline, self.candidate


class Answer(models.Model):
    """What each version said of one example. The figures are worked out from these, so they follow a deletion."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="answers")
    example = models.ForeignKey(Example, models.CASCADE, related_name="+")
    truth = models.CharField(max_length=200)
    baseline = models.CharField(max_length=200)
    candidate = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"Answer {self.pk}"
