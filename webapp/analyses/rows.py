"""Analyses as rows of a list, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count

from ml.types import Result
from webapp.analyses.labels import event_name
from webapp.analyses.models import Analysis, Event
from webapp.analyses.results import result_with
from webapp.jobs.models import Job
from webapp.jobs.queue import positions


@dataclass(frozen=True)
class Finding:
    label: str
    name: str
    status: str


@dataclass(frozen=True)
class Row:
    analysis: Analysis
    summary: Result
    position: int | None
    findings: list[Finding]
    thumbnail_event: int | None
    has_rejected: bool
    other_analyses: int


def rows_for(analysis_ids: Iterable[int]) -> list[Row]:
    analysis_ids = list(analysis_ids)
    with_counts = Analysis.objects.select_related("clip", "job").annotate(of_clip=Count("clip__analyses"))
    analyses = with_counts.in_bulk(analysis_ids)
    places = positions(Job.Kind.ANALYSIS)
    events: defaultdict[int, list[_Brief]] = defaultdict(list)
    stored = Event.objects.filter(analysis__in=analysis_ids).order_by("urgency", "number")
    for brief in map(_Brief._make, stored.values_list(*_Brief._fields)):
        events[brief.analysis].append(brief)
    found = (analyses[pk] for pk in analysis_ids if pk in analyses)
    return [_row(each, places.get(each.job_id), events[each.pk], each.of_clip - 1) for each in found]


class _Brief(NamedTuple):
    analysis: int
    number: int
    label: str
    corrected_label: str
    status: str
    verdict: str
    thumbnail: str


def _row(analysis: Analysis, position: int | None, events: list[_Brief], others: int) -> Row:
    kept = [event for event in events if event.verdict != Event.Verdict.REJECTED]
    kept.sort(key=lambda event: (event.verdict or event.status) == "possible")
    findings: dict[str, Finding] = {}
    for event in kept:
        label = event.corrected_label or event.label
        findings.setdefault(label, Finding(label, event_name(label), event.verdict or event.status))
    pictured = next((event.number for event in kept if event.thumbnail), None)
    summary = result_with(analysis, [], [])
    return Row(analysis, summary, position, list(findings.values()), pictured, len(kept) < len(events), others)
