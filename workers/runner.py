"""Claiming jobs and seeing each to an end."""

import ctypes
import logging
import platform
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from pkgutil import resolve_name

from django.db import Error

from ml.errors import OnsceneError
from webapp.analyses.deletion import remove_deleted_files
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.outages import outage_in
from workers import watchdog
from workers.outages import sit_out
from workers.turns import Turns

logger = logging.getLogger(__name__)

MOST_PAUSED = 4  # each keeps its decoder and its latest pictures in memory
SHORT_LANE_S = 60.0  # of work, after which a job that is not known to be short gives way to those that are

# Each yields wherever the job may be put down and taken up again later. A worker imports only its own kind's.
STEPS: dict[str, str] = {
    Job.Kind.ANALYSIS: "workers.analysis:run_analysis",
    Job.Kind.PLAYBACK: "workers.playback:run_playback",
    Job.Kind.EXPORT: "workers.export:run_export",
    Job.Kind.TRAINING: "workers.training:run_training",
}


@dataclass
class Work:
    job: Job
    steps: Generator[None, None, None]
    spent_s: float = 0.0
    in_short_lane_s: float = 0.0


class Runner:
    """A job that gives way stays in memory, and goes on where it stopped. If it is dropped, it starts again."""

    def __init__(self, kind: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.kind = kind
        self.job: Job | None = None
        self.stopping = threading.Event()
        self._clock = clock
        self._turns = Turns()
        self._works: dict[int, Work] = {}  # running or paused, by the id of the job

    @property
    def held(self) -> list[Job]:
        return [work.job for work in self._works.copy().values()]  # a copy, because the heartbeat's thread reads this

    def drain(self) -> None:
        """Run waiting jobs until there are none. So a ring that comes twice, or for a job that is gone, is harmless."""
        try:
            while not self.stopping.is_set() and (job := self._choose()):
                work = self._works.setdefault(job.pk, Work(job, resolve_name(STEPS[job.kind])(job)))
                if job.pushed_at != work.job.pushed_at:
                    work.job.pushed_at, work.in_short_lane_s = job.pushed_at, 0.0
                try:
                    if queue.claim(work.job):
                        self.job = work.job
                        self._run(work)
                except queue.ClaimLost:
                    remove_deleted_files()  # it may have written a last file for a clip that was being deleted
                self.job = None
                self._tidy()
                _give_back_memory()
        finally:
            self.job = None
            for work in list(self._works.values()):
                with suppress(Error):  # with no more heartbeats, the job is soon queued again
                    self._drop(work)

    def _choose(self) -> Job | None:
        return self._turns.choose(queue.open_to(self.kind, self.held), self._clock())

    def _run(self, work: Work) -> None:
        """Until the job ends or gives way."""
        job = work.job
        try:
            with watchdog.watching():
                self._take_steps(work)
        except queue.ClaimLost:
            raise
        except OnsceneError as error:
            queue.fail(job, str(error))
        except Exception as error:
            if cause := outage_in(error):
                logger.warning("%s waits. %s %s", job, cause, error)
                sit_out(job, cause, self.stopping)
            else:
                queue.fail(job, _in_words(error))  # refused if the clip was deleted, which is no fault to log
                logger.exception("%s failed", job)

    def _take_steps(self, work: Work) -> None:
        job, looked_s = work.job, self._clock()
        for _ in work.steps:
            watchdog.feed()
            now_s = self._clock()
            work.spent_s += now_s - looked_s
            work.in_short_lane_s += now_s - looked_s
            looked_s = now_s
            if work.in_short_lane_s > SHORT_LANE_S:
                queue.leave_short_lane(job)
                work.in_short_lane_s = 0.0
            if self.stopping.is_set() or self._choose() != job:
                queue.pause(job)
                return
        queue.finish(job)

    def _tidy(self) -> None:
        """Let go of jobs that have ended or gone to another worker, and of the cheapest to redo if too many remain."""
        held = queue.still_held(self.held)
        for work in [work for work in self._works.values() if work.job.pk not in held]:
            self._drop(work)
        if len(self._works) > MOST_PAUSED:
            self._drop(min(self._works.values(), key=lambda work: work.spent_s))

    def _drop(self, work: Work) -> None:
        del self._works[work.job.pk]
        work.steps.close()
        queue.release(work.job)


def _give_back_memory() -> None:
    """glibc keeps what each thread has freed, so without this a worker grows with every large clip."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    return f"Onscene met an error of its own ({type(error).__name__}). The worker's log has the details."
