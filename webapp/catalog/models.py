from functools import cached_property
from pathlib import Path
from uuid import uuid4

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from ml.model import Model
from webapp.accounts.models import Team, User
from webapp.jobs.models import Job

# The others look only for a user's words or for the labels that they were trained on, and say nothing of who is down.
FINDING_PEOPLE = ("rescue", "people")
MOST_THOROUGH = "rescue"


class Listing(models.Model):
    """A model as the catalogue lists it: a name, which coordinators choose, with versions of one architecture."""

    name = models.CharField(max_length=100, unique=True)
    enabled = models.BooleanField(default=False)
    default = models.BooleanField(default=False)
    last_number = models.PositiveIntegerField(default=0)  # so that a deleted version's number is not given again

    class Meta:
        constraints = [models.UniqueConstraint(fields=["default"], condition=Q(default=True), name="one_default_model")]

    def __str__(self) -> str:
        return self.name

    @property
    def current(self) -> "Version | None":
        """The version that new analyses use."""
        return self.versions.promoted().first()


class VersionQuerySet(models.QuerySet["Version"]):
    def promoted(self) -> "VersionQuerySet":
        """The latest promotion first. For one model, that is its current version and then those to roll back to."""
        return self.filter(promotion__isnull=False).select_related("listing").order_by("-promotion")

    def current(self) -> "VersionQuerySet":
        later = Version.objects.filter(listing=OuterRef("listing"), promotion__gt=OuterRef("promotion"))
        return self.promoted().filter(~Exists(later))

    def finding_people(self) -> "VersionQuerySet":
        """Those on whose word the inbox relies for who is down."""
        return self.filter(architecture__in=FINDING_PEOPLE, starter=False)

    def runnable(self) -> "VersionQuerySet":
        return self.filter(retired=False).select_related("listing").order_by("listing", "-pk")


class Version(models.Model):
    """A bundle. What it does never changes; only `promotion` and `retired` do, and a built-in one's card."""

    class Origin(models.TextChoices):
        BUILT_IN = "built_in", "Built in"
        TRAINED = "trained"
        TAUGHT = "taught"
        VARIANT = "variant"
        IMPORTED = "imported"

    listing = models.ForeignKey(Listing, models.PROTECT, related_name="versions")
    number = models.CharField(max_length=100)
    origin = models.CharField(max_length=20, choices=Origin)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # what it was made from
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    added_at = models.DateTimeField(auto_now_add=True)

    key = models.UUIDField(default=uuid4)
    manifest = models.JSONField()
    architecture = models.CharField(max_length=100)
    starter = models.BooleanField(default=False)
    digest = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()

    promotion = models.PositiveIntegerField(null=True)  # counts up within a model; null after a roll back
    retired = models.BooleanField(default=False)  # built into another release of Onscene, and kept for its results

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["listing", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.name} {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("version", args=[self.pk])

    @property
    def name(self) -> str:
        name: str = self.manifest["name"]
        return name

    @property
    def folder(self) -> str:
        return f"models/{self.key}"

    @property
    def built_in(self) -> bool:
        return self.origin == self.Origin.BUILT_IN

    @property
    def finds_people(self) -> bool:
        return self.architecture in FINDING_PEOPLE and not self.starter

    @property
    def limit(self) -> str:
        """Why a clip that only this version analysed is no all-clear. The inbox, result pages and reports say it."""
        if self.starter:
            return (
                f"The {self.name} model is a starter, trained on a few clips so that its method can be tried. "
                "Do not rely on what it finds or misses. Its events stay out of the inbox."
            )
        if self.finds_people:
            return ""
        if self.described.labels:
            return f"The {self.name} model knows only the labels that it was trained on, and does not follow people."
        return f"The {self.name} model does not look for people who are down."

    @cached_property
    def described(self) -> Model:
        """Its description, settings, labels and card, without its files. `versions.model_of` gives one that loads."""
        return Model.model_validate({**self.manifest, "folder": Path()})


class Trial(models.Model):
    """A variant being tried on a clip. Only one that runs becomes a version, so no untried one can be enabled."""

    LONGEST_S = 20  # of the clip's start

    job = models.OneToOneField(Job, models.PROTECT)
    clip = models.ForeignKey("analyses.Clip", models.CASCADE, related_name="trials")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    base = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=100)
    description = models.TextField()
    settings = models.JSONField()
    raft_weights = models.FileField(blank=True, max_length=200)  # as uploaded, in the clip's folder until it is read

    version = models.OneToOneField(Version, models.CASCADE, null=True, related_name="trial")
    events = models.JSONField(default=list)
    tracks = models.PositiveIntegerField(default=0)
    analysed_s = models.FloatField(default=0)
    spent_s = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"Trial of a variant for {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("trial", args=[self.pk])

    @property
    def team(self) -> Team:
        return self.clip.team
