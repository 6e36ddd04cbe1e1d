"""Deleting a clip. Every row made from it cascades from it, and every file lies in its folder."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, OuterRef, QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.outages import StorageUnavailable
from webapp.storage import delete_folder
from webapp.training.data_sets import forget
from webapp.training.models import DataSet
from webapp.uploads.models import DeletedFolder

WATCHED_FOR = timedelta(days=1)  # far longer than a worker takes to learn that its job is gone


def delete_clip(clip: Clip, user: User | None) -> None:
    """A worker on one of its jobs stops at its next report, which is refused. With no user, its time has run out."""
    with transaction.atomic():
        # Cancelling first waits for a batch that is being stored, and tells the pages that watch.
        for job in Job.objects.filter(analysis__clip=clip, status__in=Job.ACTIVE):
            queue.cancel(job)
        forget(clip)
        if clip.delete()[0]:
            _jobs_for_nothing().delete()
            DeletedFolder.objects.create(key=clip.key)
            text = f"Deleted {clip.name} (SHA-256 {clip.sha256[:12]})"
            Entry.objects.create(team=clip.team, user=user, action=Entry.Action.DELETION, text=text)
    with suppress(StorageUnavailable):  # the next sweep tries again
        delete_folder(clip.folder)


def _jobs_for_nothing() -> QuerySet[Job]:
    """Found through the models, so that a new kind of job needs no line here."""
    jobs = Job.objects.all()
    for link in Job._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel):
            jobs = jobs.filter(~Exists(link.field.model._base_manager.filter(**{link.field.name: OuterRef("pk")})))
    return jobs


def remove_deleted_files() -> None:
    """Run after a lost job and on a timer: a worker may put down a last file before it learns of the deletion."""
    for deleted in DeletedFolder.objects.all():
        for owner in (Clip, DataSet):
            delete_folder(owner(key=deleted.key).folder)
        if deleted.deleted_at < timezone.now() - WATCHED_FOR:
            deleted.delete()
