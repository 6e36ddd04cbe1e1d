"""Waiting for an outage to pass, where going on would fail every job in the queue."""

import shutil
import threading

from django.conf import settings
from django.db import Error, connection

from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.storage import check_bucket

LOOK_EVERY_S = 2
LEAST_ROOM_BYTES = 64 * 1024 * 1024


def sit_out(job: Job, cause: str, stopping: threading.Event) -> None:
    """The job goes back in the queue as soon as the database allows, where a worker on a sound machine can take it."""
    while not stopping.wait(LOOK_EVERY_S):
        connection.close()
        try:
            queue.interrupt(job, cause)
            check_bucket()
        except (Error, OSError):
            continue
        if shutil.disk_usage(settings.DATA_DIR).free >= LEAST_ROOM_BYTES:
            return
