"""The life of a worker process, and its one Celery task."""

import logging
import os
import signal
import tempfile
import warnings
from pkgutil import resolve_name
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import close_old_connections

from webapp.catalog.choosing import chosen_version
from webapp.catalog.versions import model_of
from webapp.jobs.broker import celery
from webapp.jobs.doorbells import WORK_TASK
from webapp.jobs.models import Job
from workers.model_cache import load_pipeline
from workers.presence import Presence
from workers.runner import STEPS, Runner

logger = logging.getLogger(__name__)

ENCODING_NICENESS = 10  # labels come first when the cores are short
TRAINING_NICENESS = 10  # a tenth of a core that an analysis wants, and all of one that it does not


def run_worker(kind: str) -> None:
    tempfile.tempdir = str(settings.SCRATCH_DIR)
    # Under root, Celery advises its --uid option, which `onscene` does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    runner = Runner(kind)

    def work(kind: str) -> None:
        close_old_connections()
        runner.drain()

    def stop(**_: Any) -> None:
        runner.stopping.set()
        # Ctrl-C reaches this process and the supervisor, which then sends its own signal.
        signal.signal(signal.SIGINT, signal.SIG_IGN)

    def keep_django_logging(**_: Any) -> None:
        """Celery leaves logging alone when this signal has a receiver."""

    celery.task(work, name=WORK_TASK)
    signals.worker_shutting_down.connect(stop)
    signals.setup_logging.connect(keep_django_logging)
    with Presence(runner) as presence:
        _prepare(kind)
        signals.worker_ready.connect(presence.become_ready)
        # The solo pool runs jobs in this process: nothing is forked, and a crash ends the heartbeat with it.
        celery.Worker(
            hostname=presence.name,
            queues=[kind],
            pool_cls="solo",
            concurrency=1,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()


def _prepare(kind: str) -> None:
    """With the default model loaded ahead, the first upload gets its labels in seconds."""
    if kind in (Job.Kind.PLAYBACK, Job.Kind.EXPORT):
        os.nice(ENCODING_NICENESS)
    elif kind == Job.Kind.TRAINING:
        os.nice(TRAINING_NICENESS)
    elif kind == Job.Kind.ANALYSIS:
        resolve_name(STEPS[kind])
        try:
            load_pipeline(model_of(chosen_version()))
        except Exception as error:  # each job that needs this model will fail with the cause; other jobs can run
            logger.warning("The default model did not load: %s", error)
