"""`python -m workers KIND [GPU]`: one Celery worker process. `onscene serve` and `onscene worker` start these."""

import os
import signal
import sys
import threading

import django


def stop_with_parent() -> None:
    """The supervisor holds the other end of stdin, so it closes when the supervisor ends in any way."""
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C while starting needs no traceback
    threading.Thread(target=stop_with_parent, daemon=True).start()
    kind, *gpu = sys.argv[1:]
    if gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu[0]
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()

    from workers.process import run_worker

    run_worker(kind)
