from django.contrib.auth.decorators import login_required
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import render
from pydantic import ValidationError

from webapp.accounts.access import SignedInRequest
from webapp.accounts.models import User
from webapp.analyses.labels import EVENT_NAMES, event_name, own_labels
from webapp.analyses.models import FINDS_PEOPLE, Analysis
from webapp.analyses.urgency import Tray
from webapp.catalog.models import Version
from webapp.inbox.contents import contents
from webapp.inbox.filters import STATUSES, Filters

MOST_CHOICES = 100
ACKNOWLEDGE = {"name": "Acknowledge", "method": "POST", "icon": "check"}
REOPEN = {"name": "Reopen", "method": "DELETE", "icon": "again"}


@login_required
def inbox(request: SignedInRequest) -> HttpResponse:
    asked = {name: value for name, value in request.GET.dict().items() if value}
    try:
        filters, problems = Filters.model_validate(asked), {}
    except ValidationError as error:
        problems = {cause["loc"][0]: cause["msg"] for cause in error.errors()}
        filters = Filters.model_validate({name: value for name, value in asked.items() if name not in problems})
    context = {
        **contents(request.user, filters),
        "filters": filters,
        "narrowed": filters.model_dump(exclude_defaults=True, exclude={"show", "page"}),
        "problems": problems,
        "action": ACKNOWLEDGE if filters.show == Tray.OPEN else REOPEN,
        "trays": Tray.choices,
        "statuses": STATUSES,
        "labels": _labels(request.user, filters),
        "incidents": _incidents(request.user, filters),
    }
    return render(request, "inbox/inbox.html", context)


def _labels(user: User, filters: Filters) -> list[tuple[str, str]]:
    """The built-in ones, those of the team's latest searches, and those of the trained models that it has used."""
    analyses = Analysis.objects.visible_to(user)
    searched = analyses.exclude(FINDS_PEOPLE).order_by("-pk").values_list("labels", flat=True)[:MOST_CHOICES]
    used = Version.objects.filter(Exists(analyses.filter(version=OuterRef("pk"))), starter=False)
    trained = map(own_labels, used.values_list("manifest__labels", flat=True))
    own = sorted(label for labels in (*searched, *trained) for label in labels)
    return [(label, event_name(label)) for label in dict.fromkeys((*EVENT_NAMES, *own, filters.label)) if label]


def _incidents(user: User, filters: Filters) -> dict[int, str]:
    """The latest, and the chosen one however old it is."""
    incidents = user.team.incidents.values_list("pk", "name")
    chosen = incidents.filter(pk=filters.incident) if filters.incident else []
    return dict([*incidents.order_by("-pk")[:MOST_CHOICES], *chosen])
