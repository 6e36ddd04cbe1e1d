from functools import cached_property
from pathlib import Path
from uuid import uuid4

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from ml.architectures import ARCHITECTURES
from ml.model import Model
from webapp.accounts.models import User

# The others look only for a user's words or for the labels that they were trained on, and say nothing of who is down.
FINDING_PEOPLE = ("rescue", "people")
MOST_THOROUGH = "rescue"
SEARCHING = [name for name, architecture in ARCHITECTURES.items() if architecture.takes_labels]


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
        return self.listing.name

    @property
    def folder(self) -> str:
        return f"models/{self.key}"

    @property
    def built_in(self) -> bool:
        return self.origin == self.Origin.BUILT_IN

    @property
    def finds_people(self) -> bool:
        return self.architecture in FINDING_PEOPLE

    @cached_property
    def described(self) -> Model:
        """Its description, settings, labels and card, without its files. `versions.model_of` gives one that loads."""
        return Model.model_validate({**self.manifest, "folder": Path()})
