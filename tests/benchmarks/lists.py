"""Time every list with 10,000 clips and 200,000 events, and open and scrub a one-hour result in Chromium.

    .venv/bin/python -m tests.benchmarks.lists

It works in a temporary data directory, and prints the tables of docs/inbox.md.
"""

import os
import random
import shutil
import time
from pathlib import Path
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402
from playwright.sync_api import sync_playwright  # noqa: E402

from ml.types import Update  # noqa: E402
from tests import busy, stored  # noqa: E402
from tests.browser.reading import record_captions  # noqa: E402
from tests.clips import write_clip  # noqa: E402
from tests.processes import Server  # noqa: E402
from webapp.accounts.enrol import enrol  # noqa: E402
from webapp.analyses.models import Clip, Event  # noqa: E402

CLIPS = 10_000
REPEATS = 9
HOUR_S, FPS, PEOPLE = 3600, 25, 4
SEEKS = 20
POSTURES = ("standing", "walking", "kneeling", "lying")


def time_lists(user, client):
    print(f"{Clip.objects.count():,} clips, {Event.objects.count():,} events\n")
    print("| List | Queries | Median, ms | Slowest, ms | Median CPU, ms |\n|---|--:|--:|--:|--:|")
    for name, url in {**busy.lists(user), "Inbox, page 1,000": "/?page=1000"}.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, name
        count, wall_ms, cpu_ms = len(queries), [], []
        for _ in range(REPEATS):
            connection.close()  # as the server does, so that SQLite's own cache starts empty
            wall_s, cpu_s = time.perf_counter(), time.process_time()
            client.get(url)
            wall_ms.append(1000 * (time.perf_counter() - wall_s))
            cpu_ms.append(1000 * (time.process_time() - cpu_s))
        print(f"| {name} | {count} | {median(wall_ms):.0f} | {max(wall_ms):.0f} | {median(cpu_ms):.0f} |")


def posture(number, t):
    return POSTURES[(int(t) // 30 + number) % len(POSTURES)]


def second_of_the_hour(at_s):
    """Each person changes posture every 30 s, and each time one of them is down there is an event."""
    people = [stored.person(n, posture(n, at_s), (36 * n, 30, 36 * n + 30, 90)) for n in range(PEOPLE)]
    frames = [{"t": round(at_s + n / FPS, 3), "action": None, "people": people} for n in range(FPS)]
    down = next(person["id"] for person in people if person["label"] == "lying")
    event = stored.event(at_s // 30 + 1, "lying", at_s // 30 * 30, at_s + 1, down)
    return Update((at_s + 1) / HOUR_S, stored.second(at_s).summary, frames, [event])


def store_an_hour(user):
    """The labels have every frame. The video has one picture a second, so that it is quick to make."""
    path = write_clip(Path(settings.SCRATCH_DIR, "hour.mp4"), times=range(HOUR_S), fps=1)
    with transaction.atomic():
        analysis = stored.analysed(user, path, *map(second_of_the_hour, range(HOUR_S)))
    stored.make_playback()
    return analysis


def scrub(page, url):
    answers, session = [], page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.on("requestfinished", lambda request: "/api/" in request.url and answers.append(request))
    record_captions(page)

    def metric(name):
        return next(each["value"] for each in session.send("Performance.getMetrics")["metrics"] if each["name"] == name)

    def wait_for_labels(t):
        captions = [f"#{n} {posture(n, t)}" for n in range(PEOPLE)]
        page.wait_for_function(
            "(all) => all.every((one) => window.captions?.some((c) => c.startsWith(one)))", arg=captions
        )

    def row(name, wall_s, cpu_s):
        frames = sum(len(request.response().json()) for request in answers if "/frames?" in request.url)
        size = sum(len(request.response().body()) for request in answers if not request.url.endswith("/video"))
        heap = metric("JSHeapUsedSize")
        print(
            f"| {name} | {1000 * wall_s:.0f} | {1000 * cpu_s:.0f} | {frames:,} | {size / 1e6:.2f} | {heap / 1e6:.0f} |"
        )

    print(f"\n{HOUR_S * FPS:,} frames, at a load average of {os.getloadavg()[0]:.1f}\n")
    print(
        "| Step | Wall, ms | Page's CPU, ms | Frames fetched so far | JSON so far, MB | Heap, MB |\n|---|" + "--:|" * 5
    )
    started_s = time.perf_counter()
    page.goto(url)
    page.locator("#timeline .ytick").first.wait_for()
    wait_for_labels(0)
    row(
        "Open, until the timeline and the first labels are drawn",
        time.perf_counter() - started_s,
        metric("TaskDuration"),
    )
    walls_s, cpus_s = [], []
    # Each seek lands on other postures than the last, so that the old picture's labels cannot pass for its own.
    for turn, block in enumerate(random.Random(0).sample(range(HOUR_S // 120), SEEKS), 1):
        t = block * 120 + turn % len(POSTURES) * 30 + 15
        started_s, cpu_s = time.perf_counter(), metric("TaskDuration")
        page.locator("#seek").fill(str(t))
        wait_for_labels(t)
        walls_s.append(time.perf_counter() - started_s)
        cpus_s.append(metric("TaskDuration") - cpu_s)
    row(f"Seek, until its labels are drawn: median of {SEEKS}", median(walls_s), median(cpus_s))
    row("The slowest seek", max(walls_s), max(cpus_s))
    assert not any(request.url.endswith("/result") for request in answers)


def main():
    settings.ALLOWED_HOSTS.append("testserver")
    call_command("migrate", verbosity=0)
    user, client = enrol("coordinator", "North", admin=True), Client()
    client.force_login(user)
    hour = store_an_hour(user)
    busy.fill(user, CLIPS)
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    time_lists(user, client)
    with Server(os.environ["ONSCENE_DATA"], "--no-worker") as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(reduced_motion="reduce")
        cookie = {"name": settings.SESSION_COOKIE_NAME, "value": client.session.session_key, "url": server.url}
        page.context.add_cookies([cookie])
        url = f"{server.url}/analyses/{hour.pk}"
        page.request.get(url)  # the server's first request imports its code; the browser's cache stays empty
        scrub(page, url)


if __name__ == "__main__":
    main()
