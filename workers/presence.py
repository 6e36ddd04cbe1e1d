"""A thread that says that this worker is alive, and picks up after workers that are not."""

import logging
import os
import socket
import threading
from typing import Any, Self

from django.db import Error, connection
from django.utils import timezone

from webapp.jobs import queue
from webapp.jobs.doorbells import ring_workers
from webapp.jobs.models import HEARTBEAT_S, Worker
from workers.model_cache import holdings
from workers.runner import Runner

logger = logging.getLogger(__name__)


class Presence:
    def __init__(self, runner: Runner) -> None:
        self.name = f"{runner.kind}-{os.getpid()}@{socket.gethostname()}"
        self._runner = runner
        self._ready = False
        self._ended = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended = True
        self._wake.set()
        self._thread.join()
        Worker.objects.filter(name=self.name).delete()

    def become_ready(self, **_: Any) -> None:
        self._ready = True
        self._wake.set()

    def _keep_beating(self) -> None:
        while not self._ended:
            try:
                self._beat()
            except Error as error:
                logger.warning("The database cannot be reached: %s", error)
                connection.close()
            if self._wake.wait(HEARTBEAT_S):
                self._wake.clear()

    def _beat(self) -> None:
        kind, job = self._runner.kind, self._runner.job
        fields = {"kind": kind, "ready": self._ready, "seen_at": timezone.now(), **holdings()}
        Worker.objects.update_or_create(name=self.name, defaults=fields)
        queue.keep(self._runner.held)
        queue.recover(kind)
        if self._ready and not job and queue.open_to(kind).exists():
            ring_workers(kind)
