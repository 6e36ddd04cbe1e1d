from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Query, Router

from ml.errors import BadOptions
from webapp.accounts.access import SignedInRequest
from webapp.analyses.api import find_analysis, get_state
from webapp.analyses.schemas import State
from webapp.inbox.contents import Contents, contents
from webapp.inbox.events import Alerts, alerts
from webapp.inbox.filters import Filters
from webapp.jobs import queue

router = Router(tags=["inbox"])

OF_EVENT = "/analyses/{int:analysis_id}/events/{int:event_id}/acknowledgement"
OF_ANALYSIS = "/analyses/{int:analysis_id}/acknowledgement"


@router.get("/inbox", response=Contents)
def get_inbox(request: SignedInRequest, filters: Query[Filters]) -> JsonResponse:
    """Events, most urgent first. With none, `needs_a_look` and `unfinished` say what has not been analysed."""
    return JsonResponse(contents(request.user, filters))


@router.get("/inbox/alerts", response=Alerts)
def get_alerts(request: SignedInRequest) -> JsonResponse:
    """How many urgent events are open."""
    return JsonResponse(alerts(request.user))


@router.post(OF_EVENT, response={204: None})
def acknowledge_event(
    request: SignedInRequest, analysis_id: int, event_id: int, urgency: int | None = None
) -> HttpResponse:
    """Give the `urgency` that you saw, and an event that has since become more urgent stays open."""
    event = get_object_or_404(find_analysis(request, analysis_id).events, number=event_id)
    if urgency is not None and not 0 <= urgency < 100:
        raise BadOptions("urgency must be the number that the inbox gave for the event.")
    event.acknowledged_urgency = max(event.urgency, urgency or 0)
    event.acknowledged_by, event.acknowledged_at = request.user, timezone.now()
    event.save(update_fields=event.ACKNOWLEDGEMENT)
    return HttpResponse(status=204)


@router.delete(OF_EVENT, response={204: None})
def reopen_event(request: SignedInRequest, analysis_id: int, event_id: int) -> HttpResponse:
    event = get_object_or_404(find_analysis(request, analysis_id).events, number=event_id)
    event.acknowledged_urgency = event.acknowledged_by = event.acknowledged_at = None
    event.save(update_fields=event.ACKNOWLEDGEMENT)
    return HttpResponse(status=204)


@router.post(OF_ANALYSIS, response={204: None})
def acknowledge_analysis(request: SignedInRequest, analysis_id: int) -> HttpResponse:
    """Take an analysis off "needs a look". Its events stay as they are."""
    analysis = find_analysis(request, analysis_id)
    if analysis.job.active:
        raise BadOptions("This analysis has not ended, so what it will miss is not known yet.")
    analysis.acknowledged_by, analysis.acknowledged_at = request.user, timezone.now()
    analysis.save(update_fields=["acknowledged_by", "acknowledged_at"])
    return HttpResponse(status=204)


@router.delete(OF_ANALYSIS, response={204: None})
def reopen_analysis(request: SignedInRequest, analysis_id: int) -> HttpResponse:
    analysis = find_analysis(request, analysis_id)
    analysis.acknowledged_by = analysis.acknowledged_at = None
    analysis.save(update_fields=["acknowledged_by", "acknowledged_at"])
    return HttpResponse(status=204)


@router.post("/analyses/{int:analysis_id}/next", response=State)
def analyse_next(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """Move an analysis, and the video for its player, to the front. One that has ended stays as it is."""
    analysis = find_analysis(request, analysis_id)
    with transaction.atomic():
        queue.push(analysis.job)
        queue.push(analysis.playback.job)
    return get_state(request, analysis_id)
