"""The pages on which an admin makes a variant and watches its trial. A trial belongs to its clip's team."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ml import types
from webapp.accounts.access import SignedInRequest
from webapp.accounts.admin_views import admin_required, show_or_save
from webapp.analyses.labels import event_name
from webapp.catalog import variants
from webapp.catalog.models import Trial, Version
from webapp.catalog.views import find_version
from webapp.jobs.models import Job
from webapp.jobs.queue import worker_state


def _own_trials(request: SignedInRequest) -> QuerySet[Trial]:
    return Trial.objects.filter(clip__team=request.user.team).select_related("job", "clip")


@admin_required
@show_or_save
def new_variant(request: SignedInRequest, version_id: int) -> HttpResponse:
    return _form_page(request, find_version(version_id), None)


@admin_required
@show_or_save
def edit_variant(request: SignedInRequest, trial_id: int) -> HttpResponse:
    earlier = get_object_or_404(_own_trials(request), pk=trial_id)
    return _form_page(request, earlier.version or earlier.base, earlier)


@admin_required
@require_safe
def trial(request: SignedInRequest, trial_id: int) -> HttpResponse:
    trial = get_object_or_404(_own_trials(request), pk=trial_id)
    usual = trial.clip.analyses.filter(job__status=Job.Status.DONE).current().first()
    seen = usual.events.filter(start_s__lt=trial.analysed_s).order_by("start_s") if usual else []
    context = {
        "trial": trial,
        "events": _named(trial.events, trial.analysed_s),
        "usual": usual,
        "usual_events": _named((event.as_result() for event in seen if not event.added), trial.analysed_s),
        "worker": worker_state(Job.Kind.TRAINING),
    }
    return render(request, "catalog/trial.html", context)


@admin_required
@require_POST
def discard_trial(request: SignedInRequest, trial_id: int) -> HttpResponse:
    variants.discard(get_object_or_404(_own_trials(request), pk=trial_id))
    return redirect("catalogue")


def _form_page(request: SignedInRequest, base: Version | None, earlier: Trial | None) -> HttpResponse:
    if base is None or not variants.can_vary(base):
        raise Http404
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = variants.VariantForm(base, request.user, earlier, *sent)
    if not form.is_valid():
        context = {"base": base, "form": form, "has_clips": request.user.team.clips.exists()}
        return render(request, "catalog/variant.html", context, status=400 if form.errors else 200)
    if earlier:
        variants.discard(earlier)
    return redirect(form.start_trial())


def _named(events: Iterable[types.Event], until_s: float) -> list[dict[str, object]]:
    return [{**each, "name": event_name(each["label"]), "end_s": min(each["end_s"], until_s)} for each in events]
