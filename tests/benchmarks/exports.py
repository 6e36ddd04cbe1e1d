"""Time the export job on generated 720p video at 30 frames a second: a panning texture, with eight people marked.

    .venv/bin/python -m tests.benchmarks.exports

It works in a temporary data directory, and prints a table of docs/speed.md.
"""

import os
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import cv2  # noqa: E402
import numpy as np  # noqa: E402
from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402

from ml.types import Update  # noqa: E402
from tests.clips import write_clip  # noqa: E402
from tests.stored import analysed, event, person, second  # noqa: E402
from webapp.accounts.enrol import enrol  # noqa: E402
from webapp.jobs.models import Job  # noqa: E402
from webapp.reports.videos import request_export  # noqa: E402
from workers.runner import Runner  # noqa: E402

SECONDS, FPS, SIZE = 10, 30, (1280, 720)


def main():
    settings.ALLOWED_HOSTS.append("testserver")
    call_command("migrate", verbosity=0)
    times = [number / FPS for number in range(SECONDS * FPS)]
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (90, 240, 3), np.uint8), None, fx=8, fy=8)
    clip = write_clip(
        settings.SCRATCH_DIR / "pan.mp4",
        times,
        FPS,
        size=SIZE,
        draw=lambda number, size: np.ascontiguousarray(texture[:, 2 * number : 2 * number + size[0]]),
    )
    people = [person(number, box=(150 * number + 40, 200, 150 * number + 160, 560)) for number in range(8)]
    frames = [{"t": round(t, 3), "action": None, "people": people} for t in times]
    update = Update(1, second(SECONDS - 1).summary, frames, [event(end_s=SECONDS)])
    analysis = analysed(enrol("owner", "North"), clip, update)
    print(f"| Blur | Time for {SECONDS} s of video | Processor time |\n|---|---|---|")
    for blur in ("frame", "people", "none"):
        export = request_export(analysis, blur)
        started, used = time.perf_counter(), time.process_time()
        Runner(Job.Kind.EXPORT).drain()
        assert Job.objects.get(pk=export.job_id).status == Job.Status.DONE
        print(f"| `{blur}` | {time.perf_counter() - started:.1f} s | {time.process_time() - used:.1f} s |")


if __name__ == "__main__":
    main()
