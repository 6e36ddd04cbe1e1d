"""The pages of data sets, training and comparing. Only admins reach them, and each sees their own team's."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from ml.architectures import ARCHITECTURES
from ml.errors import OnsceneError
from ml.training.metrics import NOTHING
from ml.training.syllabus import LEAST_EXAMPLES, NEVER_TAUGHT
from ml.types import RESCUE_ACTIONS
from webapp.accounts.access import SignedInRequest
from webapp.accounts.admin_views import admin_required, show_or_save
from webapp.catalog.choosing import chosen_version
from webapp.catalog.forms import SettingsForm
from webapp.catalog.models import Version
from webapp.jobs.models import Job
from webapp.jobs.queue import worker_state
from webapp.training.api import find_comparison, find_data_set, find_run
from webapp.training.comparisons import start_comparison
from webapp.training.data_sets import counts_of
from webapp.training.forms import ComparisonForm, DesignForm, TrainingForm
from webapp.training.runs import start_training, syllabus_of
from webapp.training.scores import scores_of
from webapp.training.tables import SIDES, label_pairs, sides_of

PER_PAGE = 24


def _show(request: SignedInRequest, name: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(
        request, f"training/{name}.html", {"worker": worker_state(Job.Kind.TRAINING), **context}, None, status
    )


def _page(request: SignedInRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PER_PAGE).get_page(request.GET.get("page"))


def _asked(request: SignedInRequest, *names: str) -> dict[str, str]:
    """The filters in the address. PostgreSQL refuses text with a NUL in it."""
    return {name: request.GET[name].replace("\0", "") for name in names if request.GET.get(name)}


@admin_required
@require_safe
def data_sets(request: SignedInRequest) -> HttpResponse:
    kept = Q(examples__dropped=False)
    listed = request.user.team.data_sets.select_related("job").annotate(
        example_count=Count("examples", kept),
        test_count=Count("examples", kept & Q(examples__part="test")),
        label_count=Count("examples__label", kept, distinct=True),
    )
    return _show(request, "data_sets", data_sets=listed.order_by("-updated_at"))


@admin_required
@require_safe
def data_set(request: SignedInRequest, data_set_id: int) -> HttpResponse:
    found = find_data_set(request, data_set_id)
    counts = counts_of(found)
    shown = found.examples.filter(**_asked(request, "label", "part"), dropped="dropped" in request.GET)
    return _show(
        request,
        "data_set",
        data_set=found,
        counts=counts,
        most=max((count.train + count.test for count in counts), default=1),
        dropped=found.examples.filter(dropped=True).count(),
        page=_page(request, shown.order_by("label", "pk")),
        labels=dict.fromkeys([*(count.label for count in counts), *RESCUE_ACTIONS, NOTHING]),
        taught=syllabus_of(found).taught if found.ready else [],
        never_taught=NEVER_TAUGHT,
        actions=RESCUE_ACTIONS,
        least=LEAST_EXAMPLES,
    )


@admin_required
@require_safe
def runs(request: SignedInRequest) -> HttpResponse:
    listed = request.user.team.runs.select_related("job", "data_set", "version__listing").defer("epochs")
    return _show(request, "runs", page=_page(request, listed.order_by("-pk")), least=LEAST_EXAMPLES)


@admin_required
@show_or_save
def new_run(request: SignedInRequest) -> HttpResponse:
    design = DesignForm({"architecture": "few-shot", "preset": "fast", **request.GET.dict()})
    if not design.is_valid():
        return redirect("new-run")
    architecture, preset = design.cleaned_data["architecture"], design.cleaned_data["preset"]
    posted = request.POST or None
    form = TrainingForm(request.user.team, posted, initial=request.GET.dict())
    settings = SettingsForm(ARCHITECTURES[architecture].settings_class, posted, {"preset": preset})
    del settings.fields["preset"]
    if form.is_valid() & settings.is_valid():
        values = {**settings.settings.model_dump(), "preset": preset}
        try:
            return redirect(start_training(request.user, architecture=architecture, values=values, **form.cleaned_data))
        except OnsceneError as error:
            form.add_error(None, str(error))
    return _show(request, "new_run", 400 if posted else 200, design=design, form=form, settings=settings)


@admin_required
@require_safe
def run(request: SignedInRequest, run_id: int) -> HttpResponse:
    found = find_run(request, run_id)
    rival = found.version and _rival(found.version)
    return _show(request, "run", run=found, rival=rival if rival != found.version else found.parent)


@admin_required
@show_or_save
def compare(request: SignedInRequest) -> HttpResponse:
    latest = Version.objects.runnable().order_by("-pk").filter(promotion=None).first()
    initial = {"candidate": latest, "baseline": latest and _rival(latest), **request.GET.dict()}
    form = ComparisonForm(request.user.team, request.POST or None, initial=initial)
    if form.is_valid():
        try:
            return redirect(start_comparison(**form.cleaned_data))
        except OnsceneError as error:
            form.add_error(None, str(error))
    listed = request.user.team.comparisons.select_related("job", "data_set", "baseline__listing", "candidate__listing")
    page = _page(request, listed.order_by("-pk"))
    rows = [(each, scores_of(each)) for each in page]
    return _show(request, "compare", 400 if form.errors else 200, form=form, page=page, rows=rows)


@admin_required
@require_safe
def comparison(request: SignedInRequest, comparison_id: int) -> HttpResponse:
    found = find_comparison(request, comparison_id)
    scores, cell = scores_of(found), _asked(request, "truth", *SIDES)
    return _show(
        request,
        "comparison",
        comparison=found,
        scores=scores,
        sides=scores and sides_of(found, scores),
        pairs=scores and label_pairs(scores),
        cell=cell,
        page=_page(request, found.answers.filter(**cell).select_related("example").order_by("truth", "pk")),
        in_use=Version.objects.current(),
    )


def _rival(version: Version) -> Version:
    """What it would take the place of."""
    return version.listing.current or chosen_version()
