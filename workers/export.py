"""The export job: burn blur, boxes and labels into an MP4."""

from collections.abc import Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from ml.errors import BadOptions
from ml.video.annotated import write_annotated
from ml.video.decode import Video
from ml.video.overlay import Blur, render, rendered_size
from ml.video.picture import Image, Picture
from ml.video.seek import pictures_from
from webapp.analyses.models import Analysis
from webapp.jobs.models import Job
from webapp.jobs.queue import ClaimLost, report
from webapp.reports.marks import Marker
from webapp.reports.models import Export
from webapp.storage import local_file
from workers.files import keep_file
from workers.pace import Pace


def run_export(job: Job) -> Generator[None, None, None]:
    export = Export.objects.select_related("analysis__clip", "analysis__job").filter(job=job).first()
    if export is None:
        raise ClaimLost
    analysis, clip = export.analysis, export.analysis.clip
    marker, pace = Marker(analysis), Pace()
    length_s = max((export.end_s or marker.duration_s) - export.start_s, 0.001)

    def images() -> Iterator[tuple[float, Image]]:
        for picture in _pictures(analysis, export.start_s):
            if export.end_s is not None and picture.t >= export.end_s:
                return
            image = render(picture, (clip.width, clip.height), marker.at(picture.t), cast(Blur, export.blur))
            yield picture.t - export.start_s, image

    with TemporaryDirectory() as scratch:
        draft = Path(scratch, "export.mp4")
        for t in write_annotated(images(), draft, rendered_size((clip.width, clip.height)), analysis.fps or clip.fps):
            if pace.report_is_due():
                progress = min(max(t / length_s, 0), 1)
                report(job, progress=progress, left_s=pace.left_s(progress))
                yield
        if not draft.exists():
            raise BadOptions("That part of the clip has no picture that can be read.")
        keep_file(job, export, draft, f"{clip.folder}/export-{job.claim}.mp4")


def _pictures(analysis: Analysis, start_s: float) -> Iterator[Picture]:
    """The playback copy can always be read from the middle. Some originals have to be decoded up to there."""
    if start_s and analysis.playback.job.status == Job.Status.DONE:
        with local_file(analysis.playback.file) as path:
            yield from pictures_from(path, start_s)
    else:
        with local_file(analysis.clip.original) as path:
            yield from (picture for picture in Video(path, analysis.fps).pictures(start_s) if picture.t >= start_s)
