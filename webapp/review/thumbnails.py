"""Thumbnails of events whose times a person chose. The worker makes the others as it reads the clip."""

from django.core.files.base import ContentFile

from ml.video.moment import still_at
from webapp.analyses.models import Event
from webapp.analyses.results import frames_between
from webapp.jobs.models import Job
from webapp.storage import local_file

INTO_EVENT_S = 1.0


def renew_thumbnail(event: Event) -> None:
    """The old one may show a moment outside the event, so it goes even if the playback copy is not ready."""
    analysis, span = event.analysis, event.as_corrected()
    clip, playback, old = analysis.clip, analysis.playback, event.thumbnail.name
    t = min(span["start_s"] + INTO_EVENT_S, (span["start_s"] + span["end_s"]) / 2)
    still = None
    if playback.job.status == Job.Status.DONE:
        with local_file(playback.file) as path:
            still = still_at(path, (clip.width, clip.height), t)
    if still:
        frames = frames_between(analysis, still.t - 0.002, still.t + 0.002)
        boxes = (person["box"] for frame in frames for person in frame["people"] if person["id"] == event.person)
        name = f"{clip.folder}/thumbnails/{analysis.pk}-{event.number}-{round(t * 1000)}.jpg"
        event.thumbnail.save(name, ContentFile(still.thumbnail(next(boxes, None))), save=False)
    else:
        event.thumbnail = ""
    event.save(update_fields=["thumbnail"])
    if old and old != event.thumbnail.name:
        event.thumbnail.storage.delete(old)
