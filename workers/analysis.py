"""The analysis job: run the model over the clip, and store what it yields as it comes."""

from collections.abc import Generator
from pathlib import Path

from django.core.files.base import ContentFile
from django.db import transaction

from ml.errors import ModelUnavailable
from ml.registry import find_model
from ml.types import Update
from ml.video.stills import KEEP_EVERY_S, VideoWithStills
from webapp.analyses.models import Analysis, Event
from webapp.analyses.results import frames_between
from webapp.analyses.store import store_updates
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from workers.model_cache import load_pipeline
from workers.pace import Pace

# A second in, an event shows what it is; its first frame often still shows what came before.
THUMBNAIL_AFTER_S = 1.0


def run_analysis(job: Job) -> Generator[None, None, None]:
    """A job that no worker kept in memory runs from the start, and skips the updates that are already stored."""
    analysis = Analysis.objects.select_related("clip").get(job=job)
    analysis.job = job  # the row as it was claimed, even if another worker has claimed it since
    model, options = find_model(analysis.model_name), analysis.options
    if model.version != analysis.model_version:
        raise ModelUnavailable(f"Version {analysis.model_version} of {model.name} is no longer installed. Retry.")
    video = VideoWithStills(Path(analysis.clip.original.path), options.fps)
    pipeline = load_pipeline(model)
    pace = Pace()
    pending: list[Update] = []
    for number, update in enumerate(pipeline.run(video, options), 1):
        if number > analysis.updates_stored:
            pending.append(update)
        if pace.report_is_due():
            _store(analysis, video, pending, pace.left_s(update.progress))
            pending = []
            with pace.paused():
                yield
    _store(analysis, video, pending, None)


@transaction.atomic
def _store(analysis: Analysis, video: VideoWithStills, updates: list[Update], left_s: float | None) -> None:
    if not updates:
        report(analysis.job, left_s=left_s)
        return
    batch = store_updates(analysis, updates, left_s)
    for event in analysis.events.filter(number__in=[event["id"] for event in batch.events], thumbnail=""):
        _add_thumbnail(event, video)


def _add_thumbnail(event: Event, video: VideoWithStills) -> None:
    analysis = event.analysis
    # Events can run ahead of the stored frames, and only those have the person's box.
    moment_s = min(event.start_s + THUMBNAIL_AFTER_S, analysis.summary["analysed_s"] - KEEP_EVERY_S / 2)
    still = video.still_near(moment_s, event.start_s, event.end_s)
    if still is None:
        return
    people = (person for frame in frames_between(analysis, still.t, still.t + 0.001) for person in frame["people"])
    box = next((person["box"] for person in people if person["id"] == event.person), None)
    name = f"{analysis.clip.folder}/thumbnails/{analysis.pk}-{event.number}.jpg"
    event.thumbnail.save(name, ContentFile(still.thumbnail(box)), save=False)
    event.save(update_fields=["thumbnail"])
