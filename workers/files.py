"""Moving a job's finished file into its clip's folder."""

from pathlib import Path

from webapp.analyses.models import Playback
from webapp.jobs.models import Job
from webapp.jobs.queue import ClaimLost, report
from webapp.reports.models import Export
from webapp.storage import store_file


def keep_file(job: Job, row: Playback | Export, draft: Path, name: str) -> None:
    """A clip that is deleted while this copies leaves no file behind."""
    report(job)
    row.file.delete(save=False)
    row.file = store_file(name, draft)
    # Only while it holds the claim: a worker that was taken for dead must not replace its successor's file.
    if not type(row).objects.filter(pk=row.pk, job__claim=job.claim).update(file=row.file.name):
        row.file.delete(save=False)
        raise ClaimLost
