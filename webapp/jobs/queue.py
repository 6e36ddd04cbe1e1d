"""Every change of a job's status. Each is a conditional update, so two processes cannot both make it."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal
from uuid import uuid4

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from webapp.jobs.doorbells import ring_watchers, ring_workers
from webapp.jobs.models import SILENT_AFTER, Job, Worker

SHORT_S, MEDIUM_S = 60, 600  # the most footage in each lane
MOST_INTERRUPTIONS = 3
KEEPS_CRASHING = f"The worker stopped {MOST_INTERRUPTIONS} times on this clip. It may be damaged, or memory ran out."

IN_ORDER = ("lane", F("pushed_at").desc(nulls_last=True), "queued_at", "id")

WorkerState = Literal["ready", "starting", "absent"]


class ClaimLost(Exception):
    """The job was cancelled, deleted or given to another worker."""


def enqueue(kind: Job.Kind, length_s: float = 0.0) -> Job:
    """`length_s` is how much footage the job has to work through, if that is known."""
    transaction.on_commit(partial(ring_workers, kind))
    lane = Job.Lane.SHORT if length_s <= SHORT_S else Job.Lane.MEDIUM if length_s <= MEDIUM_S else Job.Lane.LONG
    return Job.objects.create(kind=kind, length_s=length_s, lane=lane)


def waiting(kind: str) -> QuerySet[Job]:
    """In the order that they will run."""
    return Job.objects.filter(kind=kind, status=Job.Status.QUEUED).order_by(*IN_ORDER)


def open_to(kind: str, own: Iterable[Job] = ()) -> QuerySet[Job]:
    """What a worker may run, in order: its `own` jobs, and waiting ones that no other worker keeps paused."""
    free = Q(status=Job.Status.QUEUED) & (Q(heartbeat_at=None) | Q(heartbeat_at__lt=timezone.now() - SILENT_AFTER))
    active = Job.objects.filter(kind=kind, status__in=Job.ACTIVE)
    return active.filter(free | Q(claim__in=[job.claim for job in own])).order_by(*IN_ORDER)


def push(job: Job) -> None:
    """Move a job to the front."""
    Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(lane=Job.Lane.SHORT, pushed_at=timezone.now())


def leave_short_lane(job: Job) -> None:
    """For a job that has run for a while, and is there only because it was pushed or its length is unknown."""
    Job.objects.filter(pk=job.pk, lane=Job.Lane.SHORT).exclude(length_s__gt=0, length_s__lte=SHORT_S).update(
        lane=Job.Lane.MEDIUM
    )


def positions(kind: str) -> dict[int, int]:
    """Each waiting job's place, from 1, by its id."""
    return {job_id: place for place, job_id in enumerate(waiting(kind).values_list("id", flat=True), 1)}


def claim(job: Job) -> bool:
    """Refused if the job has ended, or anybody has claimed it, since `job` was read."""
    unchanged = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED, claim=job.claim)
    job.status, job.claim = Job.Status.RUNNING, uuid4()
    return bool(unchanged.update(status=job.status, claim=job.claim, heartbeat_at=timezone.now()))


def claim_next(kind: str) -> Job | None:
    while job := open_to(kind).first():
        if claim(job):
            return job
    return None


def report(job: Job, **fields: Any) -> None:
    """Write to a claimed job. In a transaction, this also keeps a cancellation out until the commit."""
    held = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, claim=job.claim)
    if not held.update(heartbeat_at=timezone.now(), **fields):
        raise ClaimLost
    if fields:
        transaction.on_commit(partial(ring_watchers, job.pk))


def finish(job: Job) -> None:
    report(job, status=Job.Status.DONE, progress=1, left_s=None, ended_at=timezone.now())


def fail(job: Job, cause: str) -> None:
    report(job, status=Job.Status.FAILED, cause=cause, left_s=None, ended_at=timezone.now())


def pause(job: Job) -> None:
    """The job waits again, but for this worker alone, for as long as the worker calls `keep`."""
    report(job, status=Job.Status.QUEUED, left_s=None)


def keep(jobs: Iterable[Job]) -> None:
    """A worker's heartbeat, for its running and paused jobs."""
    _held(jobs).update(heartbeat_at=timezone.now())


def still_held(jobs: Iterable[Job]) -> set[int]:
    """The ids of those that have not been cancelled, deleted or given to another worker."""
    return set(_held(jobs).values_list("pk", flat=True))


def release(job: Job) -> None:
    """Hand a running or paused job back to any worker, keeping its place in the queue."""
    _held([job]).update(status=Job.Status.QUEUED, claim=None, heartbeat_at=None, left_s=None)
    transaction.on_commit(partial(ring_watchers, job.pk))


def _held(jobs: Iterable[Job]) -> QuerySet[Job]:
    return Job.objects.filter(status__in=Job.ACTIVE, claim__in=[job.claim for job in jobs])


def cancel(job: Job) -> None:
    """Takes effect at once. The worker learns of it when its next report is refused."""
    active = Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE)
    active.update(status=Job.Status.CANCELLED, left_s=None, ended_at=timezone.now())
    transaction.on_commit(partial(ring_watchers, job.pk))


def recover(kind: str) -> None:
    """Queue again the jobs whose worker has gone silent, unless they keep killing it."""
    now = timezone.now()
    silent = Job.objects.filter(kind=kind, status=Job.Status.RUNNING, heartbeat_at__lt=now - SILENT_AFTER)
    with transaction.atomic():
        _count_interruption(silent, KEEPS_CRASHING)
        Worker.objects.filter(seen_at__lt=now - SILENT_AFTER).delete()


def interrupt(job: Job, cause: str) -> None:
    """For a job that met an outage. It is queued again, or fails with `cause` if that keeps happening."""
    with transaction.atomic():
        _count_interruption(_held([job]), cause)
        transaction.on_commit(partial(ring_watchers, job.pk))


def _count_interruption(jobs: QuerySet[Job], cause: str) -> None:
    hopeless = jobs.filter(interruptions__gte=MOST_INTERRUPTIONS - 1)
    hopeless.update(status=Job.Status.FAILED, cause=cause, left_s=None, ended_at=timezone.now())
    jobs.update(
        status=Job.Status.QUEUED, claim=None, heartbeat_at=None, interruptions=F("interruptions") + 1, left_s=None
    )


def worker_state(kind: str) -> WorkerState:
    alive = Worker.objects.filter(kind=kind, seen_at__gte=timezone.now() - SILENT_AFTER)
    ready = list(alive.values_list("ready", flat=True))
    return "ready" if any(ready) else "starting" if ready else "absent"


def kinds_not_ready(host: str) -> list[str]:
    ready = Worker.objects.filter(name__endswith=f"@{host}", ready=True, seen_at__gte=timezone.now() - SILENT_AFTER)
    return sorted(set(Job.Kind.values) - set(ready.values_list("kind", flat=True)))
