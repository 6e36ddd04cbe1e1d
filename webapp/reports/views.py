"""The team's pages: a report, its links and its exports."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from webapp.accounts.access import SignedInRequest
from webapp.analyses.api import find_analysis
from webapp.analyses.models import Analysis
from webapp.incidents.api import find_incident
from webapp.incidents.models import Incident
from webapp.jobs.models import Job
from webapp.jobs.queue import worker_state
from webapp.reports.api import exports_of, shares_of
from webapp.reports.formats import FORMATS
from webapp.reports.public import moment_in
from webapp.reports.report import build_report
from webapp.reports.schemas import DEFAULT_DAYS
from webapp.reports.scope import Scope
from webapp.reports.shares import only_this_machine, public_address

EXPIRIES = {1: "1 day", DEFAULT_DAYS: f"{DEFAULT_DAYS} days", 30: "30 days", 90: "90 days"}
CLIP_ROUTES = {"page": "result", "share": "share", "pdf": "api:get_analysis_pdf", "shares": "api:share_analysis"}
INCIDENT_ROUTES = {
    "page": "incident",
    "share": "incident-share",
    "pdf": "api:get_incident_pdf",
    "shares": "api:share_incident",
}


def _subject(request: SignedInRequest, analysis_id: int | None, incident_id: int | None) -> Analysis | Incident:
    return find_incident(request, incident_id) if incident_id is not None else find_analysis(request, analysis_id or 0)


def _links(subject: Analysis | Incident) -> dict[str, Any]:
    name, routes = (
        (subject.name, INCIDENT_ROUTES) if isinstance(subject, Incident) else (subject.clip.name, CLIP_ROUTES)
    )
    return {"name": name, **{key: reverse(route, args=[subject.pk]) for key, route in routes.items()}}


@login_required
def report(request: SignedInRequest, analysis_id: int | None = None, incident_id: int | None = None) -> HttpResponse:
    subject = _subject(request, analysis_id, incident_id)
    context = {"report": build_report(Scope.of(subject), moment_in(request)), "subject": _links(subject)}
    return render(request, "reports/report.html", context)


@login_required
def share(request: SignedInRequest, analysis_id: int | None = None, incident_id: int | None = None) -> HttpResponse:
    subject, address = _subject(request, analysis_id, incident_id), public_address(request)
    context = {
        "subject": _links(subject),
        "of_incident": isinstance(subject, Incident),
        "shares": shares_of(request, subject),
        "address": address,
        "local_only": only_this_machine(address),
        "moment_s": moment_in(request),
        "expiries": EXPIRIES,
        "default_days": DEFAULT_DAYS,
    }
    return render(request, "reports/share.html", context)


@login_required
def exports(request: SignedInRequest, analysis_id: int) -> HttpResponse:
    analysis = find_analysis(request, analysis_id)
    context = {
        "analysis": analysis,
        "formats": FORMATS,
        "exports": exports_of(analysis),
        "worker": worker_state(Job.Kind.EXPORT),
    }
    return render(request, "reports/exports.html", context)
