"""Accepting a clip and queueing its analysis."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import IntegrityError, transaction

from ml.registry import Model, find_model
from ml.result import clip_facts
from ml.types import Options
from ml.video.decode import Video
from webapp.accounts.models import User
from webapp.analyses.models import Analysis, Clip, Playback
from webapp.cameras.models import Camera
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


def accept_upload(upload: TemporaryUploadedFile, order: Order, camera: Camera | None) -> Analysis:
    """Nothing is stored unless the file is video and the order suits it."""
    path = Path(upload.temporary_file_path())
    video = Video(path)
    clip = Clip(
        team=order.user.team,
        uploaded_by=order.user,
        name=upload.name or "clip",
        sha256=clip_facts(path, video)["sha256"],
        width=video.width,
        height=video.height,
        duration_s=video.claimed_s or 0.0,
        fps=video.fps,
        timing=video.timing,
    )
    read_origin(clip, path)
    order = order.with_camera(camera, clip)
    return start_analysis(_keep(clip, upload), order)


def _keep(clip: Clip, upload: TemporaryUploadedFile) -> Clip:
    """The team's clip of this file: the one it has, or else this one, stored."""
    same_file = Clip.objects.filter(team=clip.team, sha256=clip.sha256)
    if known := same_file.first():
        return known
    # FFmpeg needs the extension to recognise some raw streams. Nothing else of the user's name reaches the disk.
    extension = re.search(r"\.[a-z0-9]{1,8}$", clip.name.lower())
    clip.original.save(f"{clip.folder}/original{extension[0] if extension else ''}", upload, save=False)
    try:
        with transaction.atomic():
            clip.save()
    except IntegrityError:  # the same file, uploaded twice at once
        clip.original.delete(save=False)
        return same_file.get()
    return clip


@transaction.atomic
def start_analysis(clip: Clip, order: Order) -> Analysis:
    options = order.options
    playback = clip.playbacks.filter(fps=options.fps).exclude(job__status=Job.Status.FAILED).first()
    return Analysis.objects.create(
        clip=clip,
        job=enqueue(Job.Kind.ANALYSIS),
        playback=playback or Playback.objects.create(clip=clip, fps=options.fps, job=enqueue(Job.Kind.PLAYBACK)),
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
        playback.job, playback.transcode = enqueue(Job.Kind.PLAYBACK), True
        playback.save(update_fields=["job", "transcode"])
