"""Every file made from a clip lies in the clip's folder."""

from typing import cast
from uuid import uuid4

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, Subquery, When

from ml import types
from ml.calibration import parse_calibration
from ml.result import NOTHING_YET
from webapp.accounts.models import Team, User
from webapp.analyses.urgency import TRAY, URGENCY
from webapp.catalog.models import MOST_THOROUGH, Version
from webapp.incidents.models import Incident
from webapp.jobs.models import Job

# Conditions on an analysis. Subqueries, since there are few versions and a join would read one for each row.
FINDS_PEOPLE = Q(version__in=Version.objects.finding_people())
LOOKS_FOR_ALL = Q(version__in=Version.objects.finding_people().filter(architecture=MOST_THOROUGH))


class Clip(models.Model):
    class Source(models.TextChoices):
        FILE = "file"
        FILE_LOCAL = "file_local"  # a time with no zone, read as UTC
        USER = "user"

    team = models.ForeignKey(Team, models.PROTECT, related_name="clips")
    uploaded_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    uploaded_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    key = models.UUIDField(default=uuid4)
    original = models.FileField()
    # As displayed, and as the file's header claims.
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration_s = models.FloatField()
    fps = models.FloatField()
    timing = models.CharField(max_length=10)

    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="clips")
    # When its first frame was recorded, and where. A source is blank while nothing is known.
    recorded_at = models.DateTimeField(null=True)
    time_source = models.CharField(max_length=10, choices=Source, blank=True)
    latitude = models.FloatField(null=True)
    longitude = models.FloatField(null=True)
    place = models.CharField(max_length=200, blank=True)
    place_source = models.CharField(max_length=10, choices=Source, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "sha256"], name="one_clip_per_file")]

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        return f"clips/{self.key}"


class Playback(models.Model):
    """The copy of a clip that browsers play. A clip has one for each frame rate that it was analysed at."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="playbacks")
    job = models.OneToOneField(Job, models.PROTECT)
    fps = models.FloatField(null=True)
    transcode = models.BooleanField(default=False)  # even where the picture could be copied
    file = models.FileField(blank=True)

    def __str__(self) -> str:
        return f"Playback {self.pk}"


class AnalysisQuerySet(models.QuerySet["Analysis"]):
    def visible_to(self, user: User) -> "AnalysisQuerySet":
        """The one rule of access, for pages, media, the API and sockets."""
        return self.filter(clip__team__users=user, clip__team__users__is_active=True).select_related("clip", "job")

    def current(self) -> "AnalysisQuerySet":
        """The one analysis that stands for each clip. The first merit that differs decides; then the latest."""
        corrected = Q(Exists(Event.objects.filter(analysis=OuterRef("pk"), reviewed_at__isnull=False)))
        done = Q(job__status=Job.Status.DONE)
        has_findings = done | Q(seq__gt=0) | corrected
        merits = (has_findings, FINDS_PEOPLE, corrected, done, LOOKS_FOR_ALL)
        of_clip = Analysis.objects.filter(clip=OuterRef("clip"))
        best = of_clip.order_by(*(Case(When(merit, then=0), default=1) for merit in merits), "-pk")
        # Most clips have one analysis, which is then not ranked.
        return self.filter(~Exists(of_clip.exclude(pk=OuterRef("pk"))) | Q(pk=Subquery(best.values("pk")[:1])))


class Analysis(models.Model):
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="analyses")
    job = models.OneToOneField(Job, models.PROTECT)
    playback = models.ForeignKey(Playback, models.RESTRICT, related_name="analyses")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    # What was asked for. The calibration is a copy, so that a later change to the camera changes no result.
    version = models.ForeignKey(Version, models.PROTECT, related_name="analyses")
    model_name = models.CharField(max_length=100)  # the version's name and number, so that lists need no join
    model_version = models.CharField(max_length=100)
    camera_type = models.CharField(max_length=10)
    labels = models.JSONField(default=list)
    fps = models.FloatField(null=True)
    camera_name = models.CharField(max_length=80, blank=True)
    calibration = models.JSONField(null=True)

    # How far it has come.
    seq = models.PositiveIntegerField(default=0)
    stored_summary = models.JSONField(null=True)
    has_gaps = models.GeneratedField(
        expression=Case(When(stored_summary__gaps__0__isnull=False, then=True), default=False),
        output_field=models.BooleanField(),
        db_persist=True,
    )

    # Of its place in the inbox under "needs a look".
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)

    objects = AnalysisQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return f"Analysis {self.pk}"

    @property
    def summary(self) -> types.Summary:
        return self.stored_summary or NOTHING_YET

    @property
    def options(self) -> types.Options:
        calibration = parse_calibration(self.calibration) if self.calibration else None
        return types.Options(cast(types.CameraType, self.camera_type), tuple(self.labels), self.fps, calibration)

    @property
    def clip_facts(self) -> types.ClipFacts:
        clip = self.clip
        return types.ClipFacts(
            name=clip.name,
            sha256=clip.sha256,
            duration_s=round(clip.duration_s * clip.fps / (self.fps or clip.fps), 3),
            width=clip.width,
            height=clip.height,
            timing="given" if self.fps else cast(types.Timing, clip.timing),
        )


class Batch(models.Model):
    """One socket message, and the only place where frames are kept."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="batches")
    seq = models.PositiveIntegerField()
    progress = models.FloatField()
    first_s = models.FloatField(null=True)  # the times of its first and last frame
    last_s = models.FloatField(null=True)
    events = models.JSONField()
    spans = models.JSONField()
    frames = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "seq"], name="one_batch_per_seq")]
        indexes = [models.Index(fields=["analysis", "last_s", "first_s"])]

    def __str__(self) -> str:
        return f"Batch {self.seq}"


class Event(models.Model):
    """The model's latest word on an event, and beside it the latest word of whoever reviewed it."""

    class Verdict(models.TextChoices):
        CONFIRMED = "confirmed"
        REJECTED = "rejected"

    FIRST_ADDED_NUMBER = 1_000_000  # events that people add are numbered from here, clear of the model's
    COLUMNS = ("label", "start_s", "end_s", "person", "confidence", "status")
    ACKNOWLEDGEMENT = ("acknowledged_urgency", "acknowledged_by", "acknowledged_at")

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="events")
    number = models.PositiveIntegerField()  # its id in the result
    label = models.CharField(max_length=200)
    start_s = models.FloatField()
    end_s = models.FloatField()
    person = models.PositiveIntegerField(null=True)
    confidence = models.FloatField()
    status = models.CharField(max_length=10)
    details = models.JSONField(default=dict)  # the keys that only some labels have
    thumbnail = models.FileField(blank=True)

    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    corrected_label = models.CharField(max_length=200, blank=True)
    corrected_start_s = models.FloatField(null=True)
    corrected_end_s = models.FloatField(null=True)
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)

    urgency = models.GeneratedField(expression=URGENCY, output_field=models.IntegerField(), db_persist=True)
    tray = models.GeneratedField(expression=TRAY, output_field=models.CharField(max_length=20), db_persist=True)
    repeated = models.BooleanField(default=False)  # the inbox lists its twin from another analysis of the clip
    acknowledged_urgency = models.IntegerField(null=True)  # it is open again once it is more urgent than this
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "number"], name="one_event_per_number")]
        indexes = [
            # In the inbox's order, with all that it filters by, so that it reads only the rows that it shows.
            models.Index(
                fields=["tray", "urgency", "-analysis", "number", "label", "corrected_label", "verdict"], name="inbox"
            ),
            models.Index(fields=["analysis"], condition=Q(reviewed_at__isnull=False), name="reviewed_events"),
        ]

    def __str__(self) -> str:
        return self.label

    def as_result(self) -> types.Event:
        return cast(
            types.Event, {"id": self.number, **{key: getattr(self, key) for key in self.COLUMNS}, **self.details}
        )

    @property
    def added(self) -> bool:
        return self.number >= self.FIRST_ADDED_NUMBER

    def as_corrected(self) -> types.Event:
        """What reports and exports show, unless it was rejected. The model's details go when its label does."""
        event = self.as_result()
        if self.corrected_label and self.corrected_label != self.label:
            event = cast(types.Event, {key: value for key, value in event.items() if key not in self.details})
            event["label"] = self.corrected_label
        event["start_s"] = self.start_s if self.corrected_start_s is None else self.corrected_start_s
        event["end_s"] = self.end_s if self.corrected_end_s is None else self.corrected_end_s
        return event


class PersonSpan(models.Model):
    """A stretch in which one person kept one label. The timeline draws these, and so needs no frames."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="spans")
    person = models.PositiveIntegerField()
    label = models.CharField(max_length=200)
    start_s = models.FloatField()
    end_s = models.FloatField()
    ongoing = models.BooleanField()  # it reaches the latest stored frame

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "person", "start_s"], name="one_span_per_start")]
        indexes = [models.Index(fields=["analysis", "ongoing"])]

    def __str__(self) -> str:
        return self.label
