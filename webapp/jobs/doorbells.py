"""Telling other processes to look at the database. Both sides also look on a timer, so a lost ring costs only time."""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from kombu.exceptions import OperationalError
from redis import RedisError

from webapp.jobs.broker import celery

logger = logging.getLogger(__name__)

WORK_TASK = "workers.work"


def ring_workers(kind: str) -> None:
    try:
        celery.send_task(WORK_TASK, args=[kind], queue=str(kind), retry=False)
    except (OperationalError, RedisError, OSError) as error:
        logger.warning("The broker cannot be reached, so jobs wait: %s", error)


def watchers_of(job_id: int) -> str:
    return f"job.{job_id}"


def ring_watchers(job_id: int) -> None:
    if layer := get_channel_layer():
        try:
            async_to_sync(layer.group_send)(watchers_of(job_id), {"type": "job.changed"})
        except RedisError as error:
            logger.warning("Redis cannot be reached, so pages update late: %s", error)
