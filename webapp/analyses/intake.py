"""Accepting a clip and queueing its analysis."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import DatabaseError, IntegrityError, transaction

from ml.model import Model
from ml.registry import find_model
from ml.result import clip_facts
from ml.types import Options
from ml.video.decode import Video
from webapp.accounts.models import User
from webapp.analyses.models import Analysis, Clip, Playback
from webapp.audit.models import Entry
from webapp.cameras.models import Camera
from webapp.incidents.models import Incident
from webapp.incidents.origin import read_origin
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue


@dataclass(frozen=True)
class Order:
    """What a user asks for. Making one checks it."""

    user: User
    model: Model
    options: Options
    camera_name: str = ""

    def __post_init__(self) -> None:
        self.model.check(self.options)

    def with_camera(self, camera: Camera | None, clip: Clip) -> "Order":
        if camera is None:
            return self
        options = replace(self.options, calibration=camera.calibration_for(clip.width, clip.height))
        return replace(self, options=options, camera_name=camera.name)


@dataclass(frozen=True)
class Accepted:
    analysis: Analysis
    repeated: bool  # the team had this file already


class _Movable(File):  # type: ignore[type-arg]
    """Django's storage moves a file that has this method, where it would copy any other."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def extension_of(name: str) -> str:
    """FFmpeg needs it to recognise some raw streams. Nothing else of the user's name reaches the disk."""
    extension = re.search(r"\.[a-z0-9]{1,8}\Z", name.lower())
    return extension[0] if extension else ""


def accept_file(path: Path, name: str, order: Order, camera: Camera | None, incident: Incident | None) -> Accepted:
    """Takes the file from `path`. Nothing is stored unless it is video or a photograph, and the order suits it."""
    video = Video(path)
    clip = Clip(
        team=order.user.team,
        uploaded_by=order.user,
        name=name,
        sha256=clip_facts(path, video)["sha256"],
        width=video.width,
        height=video.height,
        duration_s=video.claimed_s or 0.0,
        fps=video.fps,
        timing=video.timing,
        incident=incident,
    )
    read_origin(clip, path)
    order = order.with_camera(camera, clip)
    same_file = Clip.objects.filter(team=clip.team, sha256=clip.sha256)
    if not same_file.exists():
        clip.original.save(f"{clip.folder}/original{extension_of(name)}", _Movable(None, str(path)), save=False)
        try:
            with transaction.atomic():
                clip.save()
                Entry.record(order.user, Entry.Action.UPLOAD, f"Uploaded {name} (SHA-256 {clip.sha256[:12]})")
                return Accepted(start_analysis(clip, order), repeated=False)
        except DatabaseError as error:
            shutil.rmtree(settings.MEDIA_ROOT / clip.folder)  # with no row, nobody could ever delete it
            if not isinstance(error, IntegrityError):  # which is the same file, uploaded twice at once
                raise
    with transaction.atomic():
        same_file.filter(incident=None).update(incident=incident)  # a clip is never taken out of another incident
        known = same_file.get()
        Entry.record(order.user, Entry.Action.UPLOAD, f"Uploaded {name}, which the team had already as {known.name}")
        return Accepted(start_analysis(known, order), repeated=True)


@transaction.atomic
def start_analysis(clip: Clip, order: Order) -> Analysis:
    options = order.options
    playback = clip.playbacks.filter(fps=options.fps).exclude(job__status=Job.Status.FAILED).first()
    if playback is None:
        playback = clip.playbacks.create(fps=options.fps, job=enqueue(Job.Kind.PLAYBACK, clip.duration_s))
    return Analysis.objects.create(
        clip=clip,
        job=enqueue(Job.Kind.ANALYSIS, clip.duration_s),
        playback=playback,
        started_by=order.user,
        model_name=order.model.name,
        model_version=order.model.version,
        camera_type=options.camera,
        labels=options.labels,
        fps=options.fps,
        camera_name=order.camera_name,
        calibration=options.calibration.model_dump(mode="json") if options.calibration else None,
    )


def retry(analysis: Analysis, user: User) -> Analysis:
    """A new analysis with the same choices. The old one keeps what it found."""
    order = Order(user, find_model(analysis.model_name), analysis.options, analysis.camera_name)
    return start_analysis(analysis.clip, order)


@transaction.atomic
def convert_again(playback: Playback) -> None:
    """For a copy that failed, or that a browser cannot play because of damage that only decoding shows."""
    if not playback.job.active:
        playback.job, playback.transcode = enqueue(Job.Kind.PLAYBACK, playback.clip.duration_s), True
        playback.save(update_fields=["job", "transcode"])
