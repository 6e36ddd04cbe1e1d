"""What the system page shows. Numbers cover every team; a clip is named only to its own."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db.models import Count, Min, Q, Sum
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe
from platformdirs import user_cache_path

from webapp.accounts.access import SignedInRequest
from webapp.accounts.admin_views import admin_required
from webapp.accounts.models import Team
from webapp.analyses.models import Analysis
from webapp.jobs.models import SILENT_AFTER, Job, Worker

PERIODS = {"Last hour": timedelta(hours=1), "Last 24 hours": timedelta(days=1), "Last 7 days": timedelta(days=7)}
FAILURES_SHOWN = 10
SIZES_KEPT_S = 120  # adding them up reads every folder
LOW_DISK_BYTES = 2_000_000_000  # about an hour of body-camera footage with its playback copy
STORED = {"Clips, with their copies and exports": "clips", "Data sets": "data-sets", "Trained models": "models"}


@dataclass(frozen=True)
class Throughput:
    period: str
    done: int
    footage_s: float
    median_wait_s: float | None  # from being queued to being done
    failed: int


@dataclass(frozen=True)
class Failure:
    kind: str
    at: datetime | None
    subject: str
    url: str
    cause: str


@admin_required
@require_safe
def system(request: SignedInRequest) -> HttpResponse:
    workers = list(Worker.objects.filter(seen_at__gte=timezone.now() - SILENT_AFTER).order_by("kind", "name"))
    failed = Job.objects.filter(status=Job.Status.FAILED).order_by("-ended_at")[:FAILURES_SHOWN]
    disk = shutil.disk_usage(settings.DATA_DIR)
    context = {
        "workers": workers,
        "unserved": [kind for kind in Job.Kind.values if all(worker.kind != kind for worker in workers)],
        "queues": _queues(),
        "throughput": _throughput(),
        "failures": [_failure(job, request.user.team) for job in failed],
        "disk": disk,
        "disk_used": disk.total - disk.free,
        "disk_is_low": disk.free < LOW_DISK_BYTES,
        "sizes": cache.get_or_set("sizes-on-disk", _sizes, SIZES_KEPT_S),
        "in_bucket": bool(settings.S3_URL),
    }
    return render(request, "catalog/system.html", context)


def _queues() -> list[dict[str, Any]]:
    waits = Q(status=Job.Status.QUEUED)
    active = Job.objects.filter(status__in=Job.ACTIVE).values("kind")
    counted = active.annotate(
        running=Count("pk", filter=~waits),
        waiting=Count("pk", filter=waits),
        footage_s=Sum("length_s", filter=waits),
        oldest_at=Min("queued_at", filter=waits),
    )
    by_kind = {row["kind"]: dict(row) for row in counted}
    return [by_kind.get(kind, {"kind": kind, "running": 0, "waiting": 0}) for kind in Job.Kind.values]


def _throughput() -> list[Throughput]:
    now = timezone.now()
    analyses = Job.objects.filter(kind=Job.Kind.ANALYSIS, ended_at__gte=now - max(PERIODS.values()))
    ended = list(analyses.values_list("status", "length_s", "queued_at", "ended_at"))
    rows = []
    for period, length in PERIODS.items():
        within = [(status, length_s, to - at) for status, length_s, at, to in ended if to and to >= now - length]
        done = [(length_s, wait.total_seconds()) for status, length_s, wait in within if status == Job.Status.DONE]
        wait_s = median(wait_s for _, wait_s in done) if done else None
        failed = sum(status == Job.Status.FAILED for status, *_ in within)
        rows.append(Throughput(period, len(done), sum(length_s for length_s, _ in done), wait_s, failed))
    return rows


def _failure(job: Job, team: Team) -> Failure:
    """The cause of another team's training can name its files and labels, and is left out too."""
    subject, url, cause = (
        "Another team's job, or one that has been replaced",
        "",
        "" if job.kind == Job.Kind.TRAINING else job.cause,
    )
    of_job = Q(job=job) | Q(playback__job=job) | Q(exports__job=job)
    if analysis := Analysis.objects.filter(of_job, clip__team=team).select_related("clip").first():
        subject, url = analysis.clip.name, reverse("result", args=[analysis.pk])
    elif job.kind == Job.Kind.TRAINING:
        owners = (getattr(job, link.name, None) for link in Job._meta.related_objects)
        if owner := next((each for each in owners if each and each.team == team), None):
            subject, url, cause = str(owner), owner.get_absolute_url(), job.cause
    return Failure(job.kind, job.ended_at, subject, url, cause)


def _sizes() -> dict[str, int]:
    sizes = {} if settings.S3_URL else {name: _bytes_in(settings.MEDIA_ROOT / part) for name, part in STORED.items()}
    sizes["Unfinished uploads"] = _bytes_in(settings.UPLOADS_DIR)
    if settings.DATABASES["default"]["ENGINE"].endswith("sqlite3"):
        sizes["Database"] = Path(settings.DATABASES["default"]["NAME"]).stat().st_size
    sizes["Work in progress"] = _bytes_in(settings.SCRATCH_DIR) + _bytes_in(settings.COPIES_DIR)
    sizes["Downloaded and compiled models"] = _bytes_in(user_cache_path("onscene", appauthor=False))
    return sizes


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_size
    return total
