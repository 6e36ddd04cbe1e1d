"""Asking for an annotated MP4. Each is rendered once, and again after a correction."""

import hashlib
import json

from django.db import transaction

from ml.errors import BadOptions
from webapp.analyses.models import Analysis
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.reports.models import Export
from webapp.review.corrected import certainty, corrected_version


def events_digest(analysis: Analysis) -> str:
    events = corrected_version(analysis).events
    drawn = [(event["id"], event["label"], event["start_s"], event["end_s"], certainty(event)) for event in events]
    return hashlib.sha256(json.dumps(drawn).encode()).hexdigest()


def request_export(
    analysis: Analysis, blur: str, start_s: float = 0, end_s: float | None = None, retry: bool = True
) -> Export:
    """Without `retry`, one that failed stays failed, so that a link's readers cannot keep the worker busy."""
    if analysis.job.active:
        raise BadOptions("The video can be made once the analysis has ended.")
    length_s = max(analysis.summary["analysed_s"], analysis.clip_facts["duration_s"])
    if start_s and start_s >= length_s:
        raise BadOptions(f"The range starts after the clip ends, at {length_s:g} s.")
    if end_s is not None and end_s <= start_s:
        raise BadOptions("The range must end after it starts.")
    end_s = None if end_s is None or end_s >= length_s else end_s
    digest = events_digest(analysis)
    same = analysis.exports.filter(blur=blur, start_s=start_s, end_s=end_s)
    usable = same.filter(events_digest=digest).select_related("job")
    if retry:
        usable = usable.filter(job__status__in=(*Job.ACTIVE, Job.Status.DONE))
    if export := usable.first():
        return export
    with transaction.atomic():
        Analysis.objects.select_for_update().get(pk=analysis.pk)
        if export := usable.first():  # another request came first
            return export
        same.delete()
        job = enqueue(Job.Kind.EXPORT, (end_s or length_s) - start_s)
        return analysis.exports.create(job=job, blur=blur, start_s=start_s, end_s=end_s, events_digest=digest)
