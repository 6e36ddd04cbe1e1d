"""Keeping child processes running, and stopping them together."""

import logging
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 2
STOP_WITHIN_S = 5


@contextmanager
def supervised(commands: list[list[str]]) -> Iterator[None]:
    """Run each command while the block lasts. SIGTERM ends the block as Ctrl-C does."""
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    stop = threading.Event()
    keepers = [threading.Thread(target=_keep_running, args=(command, stop)) for command in commands]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(command: list[str], stop: threading.Event) -> None:
    while not stop.is_set():
        # The child watches this pipe, which closes even when this process is killed outright.
        with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
            while child.poll() is None and not stop.wait(0.2):
                pass
            child.terminate()
            try:
                child.wait(STOP_WITHIN_S)
            except subprocess.TimeoutExpired:
                child.kill()
        if not stop.wait(RESTART_AFTER_S):
            name = " ".join(command[command.index("-m") + 1 :])
            logger.warning("%s ended with status %s. Starting it again.", name, child.returncode)
