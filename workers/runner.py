"""Claiming jobs and seeing each to an end."""

import errno
import logging
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress

from ml.errors import OnsceneError
from webapp.jobs import queue
from webapp.jobs.models import Job
from workers.analysis import run_analysis
from workers.export import run_export
from workers.playback import run_playback

logger = logging.getLogger(__name__)

# Each yields wherever the job may be put down and taken up again later.
STEPS: dict[str, Callable[[Job], Generator[None, None, None]]] = {
    Job.Kind.ANALYSIS: run_analysis,
    Job.Kind.PLAYBACK: run_playback,
    Job.Kind.EXPORT: run_export,
}


class Runner:
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.job: Job | None = None
        self.stopping = threading.Event()

    def drain(self) -> None:
        """Run waiting jobs until there are none. So a ring that comes twice, or for a job that is gone, is harmless."""
        while not self.stopping.is_set() and (job := queue.claim_next(self.kind)):
            self.job = job
            try:
                with suppress(queue.ClaimLost):
                    self._run(job)
            finally:
                self.job = None

    def _run(self, job: Job) -> None:
        try:
            with closing(STEPS[job.kind](job)) as steps:
                for _ in steps:
                    if self.stopping.is_set():
                        queue.release(job)
                        return
        except queue.ClaimLost:
            raise
        except OnsceneError as error:
            queue.fail(job, str(error))
        except Exception as error:
            logger.exception("%s failed", job)
            queue.fail(job, _in_words(error))
        else:
            queue.finish(job)


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The server's disk is full."
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    return f"Onscene met an error of its own ({type(error).__name__}). The worker's log has the details."
