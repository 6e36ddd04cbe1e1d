from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from webapp.accounts.access import SignedInRequest
from webapp.analyses.labels import EVENT_NAMES
from webapp.incidents.api import find_incident
from webapp.incidents.listing import incidents_of

INCIDENTS_PER_PAGE = 30


@login_required
def incidents(request: SignedInRequest) -> HttpResponse:
    page = Paginator(incidents_of(request.user), INCIDENTS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "incidents/list.html", {"page": page, "keep_days": settings.KEEP_DAYS})


@login_required
def incident(request: SignedInRequest, incident_id: int) -> HttpResponse:
    found = find_incident(request, incident_id)
    for_script = {"id": found.pk, "event_names": list(EVENT_NAMES.items())}
    context = {"incident": found, "for_script": for_script, "keep_days": settings.KEEP_DAYS}
    return render(request, "incidents/incident.html", context)
