"""The analysis job: run the model over the clip, and store what it yields as it comes."""

from collections.abc import Generator, Iterable

from django.core.files.base import ContentFile
from django.db import transaction

from ml.types import Frame, Update
from ml.video.stills import KEEP_EVERY_S, VideoWithStills
from webapp.analyses.models import Analysis, Event
from webapp.analyses.results import frames_between, messages_after
from webapp.analyses.store import store_updates
from webapp.catalog.versions import model_of
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.storage import local_file
from workers.model_cache import load_pipeline
from workers.pace import Pace
from workers.resume import resumed

# A second in, an event shows what it is; its first frame often still shows what came before.
THUMBNAIL_AFTER_S = 1.0


def run_analysis(job: Job) -> Generator[None, None, None]:
    """A job that no worker kept in memory runs from the start, and stores only what is new."""
    analysis = Analysis.objects.select_related("clip").get(job=job)
    analysis.job = job  # the row as it was claimed, even if another worker has claimed it since
    model, options = model_of(analysis.version), analysis.options
    with local_file(analysis.clip.original) as path:
        video = VideoWithStills(path, options.fps)
        updates = load_pipeline(model).run(video, options)
        if analysis.seq:
            events = [event.as_result() for event in analysis.events.order_by("number") if not event.added]
            updates = resumed(updates, _stored_frames(analysis), events, analysis.summary)
        pace = Pace()
        pending: list[Update] = []
        for update in updates:
            if update.frames or update.events or update.summary != analysis.summary:
                pending.append(update)
            if pace.report_is_due():
                _store(analysis, video, pending, pace.left_s(update.progress))
                pending = []
                with pace.paused():
                    yield
        _store(analysis, video, pending, None)


def _stored_frames(analysis: Analysis) -> Iterable[Frame]:
    """A few batches at a time, since a long clip's would fill the memory."""
    after, last = 0, analysis.seq
    while after < last:
        for message in messages_after(analysis, after):
            yield from message["frames"]
            after = message["seq"]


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
