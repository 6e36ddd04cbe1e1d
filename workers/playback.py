"""The playback job: make the copy of a clip that browsers play."""

from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.video.decode import Video
from ml.video.playback import write_playback
from webapp.analyses.models import Playback
from webapp.jobs.models import Job
from webapp.jobs.queue import report
from webapp.storage import local_file
from workers.files import keep_file
from workers.pace import Pace


def run_playback(job: Job) -> Generator[None, None, None]:
    playback = Playback.objects.select_related("clip").get(job=job)
    with local_file(playback.clip.original) as path, TemporaryDirectory() as scratch:
        video, pace = Video(path, playback.fps), Pace()
        draft = Path(scratch, "playback.mp4")
        for progress in write_playback(video, draft, playback.transcode):
            if pace.report_is_due():
                report(job, progress=progress, left_s=pace.left_s(progress))
                yield
        keep_file(job, playback, draft, f"{playback.clip.folder}/playback-{job.claim}.mp4")
