"""Clips that need a look: an event could be in them, and no analysis would have found it."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from typing_extensions import TypedDict

from webapp.analyses.models import FINDS_PEOPLE, LOOKS_FOR_ALL, Analysis
from webapp.analyses.templatetags.durations import roughly
from webapp.inbox.sources import Source, source_of
from webapp.jobs.models import Job


class Look(TypedDict):
    source: Source
    reason: str
    url: str
    acknowledged_by: str | None


def needing_a_look(analyses: QuerySet[Analysis]) -> QuerySet[Analysis]:
    of_clip = Analysis.objects.filter(clip=OuterRef("clip"))
    as_thorough = Q(model_name=OuterRef("model_name")) | LOOKS_FOR_ALL
    done = of_clip.filter(as_thorough, labels=OuterRef("labels"), job__status=Job.Status.DONE)
    # A later analysis that has gaps too is listed in place of this one.
    made_good = Exists(done.filter(Q(has_gaps=False) | Q(pk__gt=OuterRef("pk"))))
    incomplete = Q(has_gaps=True) | ~Q(job__status=Job.Status.DONE)
    nobody_sought = ~FINDS_PEOPLE & ~Exists(of_clip.filter(FINDS_PEOPLE))  # only searches, starters or trained models
    return analyses.exclude(job__status__in=Job.ACTIVE).filter(incomplete & ~made_good | nobody_sought)


def looks(analysis_ids: Sequence[int]) -> list[Look]:
    analyses = Analysis.objects.filter(pk__in=analysis_ids).select_related("clip__incident", "job", "acknowledged_by")
    return [_look(analysis) for analysis in analyses.prefetch_related("version").order_by("-pk")]


def _look(analysis: Analysis) -> Look:
    summary = analysis.summary
    unseen_s = min([summary["analysed_s"], *(gap["start_s"] for gap in summary["gaps"])])
    complete = analysis.job.status == Job.Status.DONE and not summary["gaps"]
    return Look(
        source=source_of(analysis),
        reason=_reason(analysis),
        url=f"{reverse('result', args=[analysis.pk])}?t={0 if complete else unseen_s}",
        acknowledged_by=analysis.acknowledged_by.username if analysis.acknowledged_by else None,
    )


def _reason(analysis: Analysis) -> str:
    job, gaps = analysis.job, analysis.summary["gaps"]
    sentences = []
    if job.status == Job.Status.FAILED:
        sentences.append(f"The analysis failed. {job.cause}")
    elif job.status == Job.Status.CANCELLED:
        sentences.append(f"The analysis was cancelled at {job.progress:.0%}.")
    if gaps:
        causes = ", ".join(dict.fromkeys(gap["cause"] for gap in gaps))
        sentences.append(f"{roughly(sum(gap['end_s'] - gap['start_s'] for gap in gaps))} not analysed: {causes}.")
    if limit := analysis.version.limit:
        sentences.append(limit)
    return " ".join(sentences)
