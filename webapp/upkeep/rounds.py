"""What `serve` and `worker` tidy once a minute."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from webapp.storage import drop_idle_copies
from webapp.upkeep.retention import delete_expired
from webapp.uploads.sweep import sweep

logger = logging.getLogger(__name__)

EVERY_S = 60


def start_rounds(serving: bool) -> None:
    """Only the server deletes old clips, so that the period which its pages state is the one in force."""
    chores = [sweep, drop_idle_copies, *([delete_expired] if serving else [])]
    threading.Thread(target=_keep_doing, args=(chores,), daemon=True).start()


def _keep_doing(chores: list[Callable[[], None]]) -> None:
    while True:
        for chore in chores:
            try:
                chore()
            except Exception:
                logger.exception("%s failed, and is tried again in %s s", chore.__name__, EVERY_S)
        connection.close()
        time.sleep(EVERY_S)
