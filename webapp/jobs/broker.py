"""The Celery application: on Redis when REDIS_URL is set, otherwise on a folder in the data directory."""

import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from celery import Celery
from django.conf import settings
from kombu.transport import filesystem
from kombu.utils.json import dumps


class FolderChannel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """Kombu writes in place, so a worker can take a message that is still empty and crash on it."""
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid4()}.draft")
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)


class FolderTransport(filesystem.Transport):
    Channel = FolderChannel


celery = Celery("onscene", fixups=[])
celery.conf.update(
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    celery.conf.update(
        broker_url=settings.REDIS_URL,
        # An upload does not wait for a broker that is down: the worker finds the job once it is back.
        broker_transport_options={"socket_connect_timeout": 3, "max_retries": 0},
    )
else:
    celery.conf.update(
        broker_url="filesystem://localhost",
        broker_transport=f"{__name__}:FolderTransport",
        broker_transport_options={
            "data_folder_in": str(settings.BROKER_DIR),
            "data_folder_out": str(settings.BROKER_DIR),
            "control_folder": str(settings.BROKER_DIR / "control"),
            "polling_interval": 0.1,
        },
    )
