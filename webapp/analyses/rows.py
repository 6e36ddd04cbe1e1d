"""Analyses as rows of a list, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ml.types import Result
from webapp.analyses.labels import event_name, urgency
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


def rows_for(analyses: Iterable[Analysis]) -> list[Row]:
    analyses = list(analyses)
    places = positions(Job.Kind.ANALYSIS)
    events: defaultdict[int, list[Event]] = defaultdict(list)
    for event in Event.objects.filter(analysis__in=analyses).only("analysis", "number", "label", "status", "thumbnail"):
        events[event.analysis_id].append(event)
    return [_row(analysis, places.get(analysis.job_id), events[analysis.pk]) for analysis in analyses]


def _row(analysis: Analysis, position: int | None, events: list[Event]) -> Row:
    events.sort(key=lambda event: (event.status != "likely", urgency(event.label), event.number))
    findings: dict[str, Finding] = {}
    for event in events:
        findings.setdefault(event.label, Finding(event.label, event_name(event.label), event.status))
    pictured = next((event.number for event in events if event.thumbnail), None)
    return Row(analysis, result_with(analysis, [], []), position, list(findings.values()), pictured)
