"""Moving a job's finished file into its clip's folder."""

from pathlib import Path

from django.core.files import File

from webapp.analyses.models import Playback
from webapp.jobs.models import Job
from webapp.jobs.queue import ClaimLost, report
from webapp.reports.models import Export


def keep_file(job: Job, row: Playback | Export, draft: Path, name: str) -> None:
    """A clip that is deleted while this copies leaves no file behind."""
    report(job)
    row.file.delete(save=False)
    with draft.open("rb") as file:
        row.file.save(name, File(file), save=False)
    if not type(row).objects.filter(pk=row.pk).update(file=row.file.name):
        row.file.delete(save=False)
        raise ClaimLost
