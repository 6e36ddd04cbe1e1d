"""Ending a worker that hangs. Its heartbeat would go on, and so its job would stay running for ever."""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

STDERR = 2
# A job yields several times a second, except while it fetches a model, or a clip of many GB over a slow line.
STUCK_AFTER_S = 30 * 60


def feed() -> None:
    """The timer runs outside Python, so it fires even where a library keeps the interpreter's lock."""
    faulthandler.dump_traceback_later(STUCK_AFTER_S, file=STDERR, exit=True)


@contextmanager
def watching() -> Iterator[None]:
    feed()
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
