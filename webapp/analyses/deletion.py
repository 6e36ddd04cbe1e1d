"""Deleting a clip. Every row made from it cascades from it, and every file lies in its folder."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, OuterRef, QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.uploads.models import DeletedFolder

WATCHED_FOR = timedelta(days=1)  # far longer than a worker takes to learn that its job is gone


def delete_clip(clip: Clip, user: User) -> None:
    """A worker on one of its jobs stops at its next report, which is refused."""
    with transaction.atomic():
        # Cancelling first waits for a batch that is being stored, and tells the pages that watch.
        for job in Job.objects.filter(analysis__clip=clip, status__in=Job.ACTIVE):
            queue.cancel(job)
        if clip.delete()[0]:
            _jobs_for_nothing().delete()
            DeletedFolder.objects.create(key=clip.key)
            Entry.record(user, Entry.Action.DELETION, f"Deleted {clip.name} (SHA-256 {clip.sha256[:12]})")
    remove_deleted_files()


def _jobs_for_nothing() -> QuerySet[Job]:
    """Found through the models, so that a new kind of job needs no line here."""
    jobs = Job.objects.all()
    for link in Job._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel):
            jobs = jobs.filter(~Exists(link.field.model._base_manager.filter(**{link.field.name: OuterRef("pk")})))
    return jobs


def remove_deleted_files() -> None:
    """Also run after each job and on a timer: a worker may put down a last file before it learns of the deletion."""
    for deleted in DeletedFolder.objects.all():
        folder = settings.MEDIA_ROOT / Clip(key=deleted.key).folder
        shutil.rmtree(folder, ignore_errors=True)
        if deleted.deleted_at < timezone.now() - WATCHED_FOR and not folder.exists():
            deleted.delete()
