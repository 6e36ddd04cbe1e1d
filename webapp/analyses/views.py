from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from ml.model import FPS_RANGE
from ml.types import BONES
from webapp.accounts.access import SignedInRequest
from webapp.analyses.api import find_analysis, state_of
from webapp.analyses.labels import EVENT_NAMES, own_labels
from webapp.analyses.models import Analysis
from webapp.analyses.rows import rows_for
from webapp.catalog.choosing import on_offer
from webapp.jobs.models import Job
from webapp.jobs.queue import IN_ORDER, worker_state

CLIPS_PER_PAGE = 24
ACTIVE_SHOWN = 50
ENDED_SHOWN = 10


def _choices(request: SignedInRequest, preferred: str = "") -> dict[str, Any]:
    """What the form of choices needs. It starts on the default model unless the preferred one is enabled."""
    models, cameras = [version.described for version in on_offer()], request.user.team.cameras.all()
    chosen_model = next((model.name for model in models if model.name == preferred), models[0].name)
    return {"models": models, "chosen_model": chosen_model, "cameras": cameras, "fps_range": FPS_RANGE}


@login_required
def upload(request: SignedInRequest) -> HttpResponse:
    context = {"worker": worker_state(Job.Kind.ANALYSIS), **_choices(request)}
    return render(request, "analyses/upload.html", context)


@login_required
def queue(request: SignedInRequest) -> HttpResponse:
    analyses = Analysis.objects.visible_to(request.user)
    active = list(
        Job.objects.filter(status__in=Job.ACTIVE, analysis__clip__team=request.user.team)
        .order_by("-status", *IN_ORDER)
        .values_list("analysis", flat=True)
    )
    ended = analyses.exclude(job__status__in=Job.ACTIVE).order_by("-job__ended_at").values_list("pk", flat=True)
    context = {
        "worker": worker_state(Job.Kind.ANALYSIS),
        "active": rows_for(active[:ACTIVE_SHOWN]),
        "not_shown": max(len(active) - ACTIVE_SHOWN, 0),
        "ended": rows_for(ended[:ENDED_SHOWN]),
    }
    return render(request, "analyses/queue.html", context)


@login_required
def clips(request: SignedInRequest) -> HttpResponse:
    newest_first = request.user.team.clips.order_by("-pk").values_list("pk", flat=True)
    page = Paginator(newest_first, CLIPS_PER_PAGE).get_page(request.GET.get("page"))
    current = Analysis.objects.filter(clip__in=list(page)).current().order_by("-clip_id").values_list("pk", flat=True)
    return render(request, "analyses/clips.html", {"page": page, "rows": rows_for(current)})


@login_required
def result(request: SignedInRequest, analysis_id: int) -> HttpResponse:
    analysis = find_analysis(request, analysis_id)
    version = analysis.version
    trained = () if version.finds_people else version.described.labels
    context = {
        "analysis": analysis,
        "limit": version.limit,
        "siblings": analysis.clip.analyses.select_related("job").order_by("-pk"),
        "for_script": {
            "state": state_of(analysis),
            "calibration": analysis.calibration,
            "own_labels": [*analysis.labels, *own_labels(trained)],
            "event_names": list(EVENT_NAMES.items()),
            "bones": BONES,
        },
        **_choices(request, analysis.model_name),
    }
    return render(request, "analyses/result.html", context)
