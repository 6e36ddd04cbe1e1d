"""Accepting a clip and queueing its analysis."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from django.db import DatabaseError, IntegrityError, transaction

from ml.result import clip_facts
from ml.types import Options
from ml.video.decode import Video
from webapp.accounts.models import User
from webapp.analyses.models import Analysis, Clip, Playback
from webapp.audit.models import Entry
from webapp.cameras.models import Camera
from webapp.catalog.choosing import chosen_version
from webapp.catalog.models import Version
from webapp.incidents.models import Incident
from webapp.incidents.origin import read_origin
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.storage import delete_folder, store_file


@dataclass(frozen=True)
class Order:
    """What a user asks for. Making one checks it."""

    user: User
    version: Version
    options: Options
    camera_name: str = ""

    def __post_init__(self) -> None:
        self.version.described.check(self.options)

    def with_camera(self, camera: Camera | None, clip: Clip) -> "Order":
        if camera is None:
            return self
        options = replace(self.options, calibration=camera.calibration_for(clip.width, clip.height))
        return replace(self, options=options, camera_name=camera.name)


@dataclass(frozen=True)
class Accepted:
    analysis: Analysis
    repeated: bool  # the team had this file already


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
        clip.original = store_file(f"{clip.folder}/original{extension_of(name)}", path)
        try:
            with transaction.atomic():
                clip.save()
                Entry.record(order.user, Entry.Action.UPLOAD, f"Uploaded {name} (SHA-256 {clip.sha256[:12]})")
                return Accepted(start_analysis(clip, order), repeated=False)
        except DatabaseError as error:
            delete_folder(clip.folder)  # with no row, nobody could ever delete it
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
        version=order.version,
        model_name=order.version.name,
        model_version=order.version.number,
        camera_type=options.camera,
        labels=options.labels,
        fps=options.fps,
        camera_name=order.camera_name,
        calibration=options.calibration.model_dump(mode="json") if options.calibration else None,
    )


def retry(analysis: Analysis, user: User) -> Analysis:
    """A new analysis with the same choices, on the model's current version. The old one keeps what it found."""
    order = Order(user, chosen_version(analysis.model_name), analysis.options, analysis.camera_name)
    return start_analysis(analysis.clip, order)


@transaction.atomic
def convert_again(playback: Playback) -> None:
    """For a copy that failed, or that a browser cannot play because of damage that only decoding shows."""
    if not playback.job.active:
        playback.job, playback.transcode = enqueue(Job.Kind.PLAYBACK, playback.clip.duration_s), True
        playback.save(update_fields=["job", "transcode"])
