"""The catalogue's pages and buttons. Only admins reach them."""

from collections.abc import Callable
from pathlib import Path

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ml.errors import OnsceneError
from webapp.accounts.access import SignedInRequest
from webapp.accounts.admin_views import admin_required, show_or_save
from webapp.catalog import choosing
from webapp.catalog.models import Listing, Trial, Version
from webapp.catalog.rows import confusion_rows, model_rows, setting_rows
from webapp.catalog.transfer import archive_name, export_response, import_bundle
from webapp.catalog.variants import can_vary
from webapp.catalog.versions import delete_version, model_of, why_kept
from webapp.training.scores import warning_for


class ImportForm(forms.Form):
    bundle = forms.FileField(
        widget=forms.FileInput({"accept": ".zip"}), help_text="A zip that Onscene exported, or of a trained bundle."
    )
    name = forms.CharField(required=False, help_text="Leave it empty to keep the bundle's own name.")


def find_version(version_id: int) -> Version:
    return get_object_or_404(Version.objects.select_related("listing"), pk=version_id)


@admin_required
@require_safe
def catalogue(request: SignedInRequest) -> HttpResponse:
    return _catalogue_page(request)


@admin_required
@require_safe
def version(request: SignedInRequest, version_id: int) -> HttpResponse:
    return _version_page(request, find_version(version_id))


@admin_required
@require_POST
def promote(request: SignedInRequest, version_id: int) -> HttpResponse:
    version = find_version(version_id)
    if "confirmed" not in request.POST and (warning := warning_for(version)):
        return _ask(request, version, f"Promote {version}?", warning, "Promote anyway")
    return _change_version(request, version, lambda: choosing.promote(version, request.user))


@admin_required
@require_POST
def roll_back(request: SignedInRequest, version_id: int) -> HttpResponse:
    version = find_version(version_id)
    return _change_version(request, version, lambda: choosing.roll_back(version, request.user))


@admin_required
@require_POST
def delete(request: SignedInRequest, version_id: int) -> HttpResponse:
    version = find_version(version_id)
    if "confirmed" not in request.POST and not why_kept(version):
        warning = "Its files and comparisons go for good. Export it first if you may want it back."
        return _ask(request, version, f"Delete {version}?", warning, "Delete for good")
    return _change_catalogue(request, lambda: delete_version(version, request.user))


@admin_required
@require_POST
def enable(request: SignedInRequest, model_id: int) -> HttpResponse:
    listing = get_object_or_404(Listing, pk=model_id)
    return _change_catalogue(request, lambda: choosing.set_enabled(listing, True, request.user))


@admin_required
@require_POST
def disable(request: SignedInRequest, model_id: int) -> HttpResponse:
    listing = get_object_or_404(Listing, pk=model_id)
    return _change_catalogue(request, lambda: choosing.set_enabled(listing, False, request.user))


@admin_required
@require_POST
def make_default(request: SignedInRequest, model_id: int) -> HttpResponse:
    listing = get_object_or_404(Listing, pk=model_id)
    current = listing.current
    blind = current and not current.finds_people and not choosing.why_not_default(current)
    if "confirmed" not in request.POST and current and blind:
        warning = f"{current.limit} Every team's uploads would use it, and be listed as needing a look."
        return _ask(request, current, f"Make {listing} the default?", warning, "Make it the default")
    return _change_catalogue(request, lambda: choosing.make_default(listing, request.user))


@admin_required
@show_or_save
def import_version(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        path = Path(form.cleaned_data["bundle"].temporary_file_path())
        try:
            return redirect(import_bundle(path, request.user, form.cleaned_data["name"]))
        except OnsceneError as error:
            form.add_error(None, str(error))
    return render(request, "catalog/import.html", {"form": form}, status=400 if form.errors else 200)


@admin_required
@require_safe
def export(request: SignedInRequest, version_id: int) -> HttpResponseBase:
    version = find_version(version_id)
    try:
        model = model_of(version)
    except OnsceneError as error:
        return _version_page(request, version, str(error))
    return export_response(model, archive_name(version))


def _change_catalogue(request: SignedInRequest, change: Callable[[], None]) -> HttpResponse:
    try:
        change()
    except OnsceneError as error:
        return _catalogue_page(request, str(error))
    return redirect("catalogue")


def _change_version(request: SignedInRequest, version: Version, change: Callable[[], Version | None]) -> HttpResponse:
    """Leads to the page of the version that is then current."""
    try:
        return redirect(change() or version)
    except OnsceneError as error:
        return _version_page(request, version, str(error))


def _ask(request: SignedInRequest, version: Version, question: str, warning: str, answer: str) -> HttpResponse:
    context = {"version": version, "question": question, "warning": warning, "answer": answer}
    return render(request, "catalog/confirm.html", context)


def _catalogue_page(request: SignedInRequest, refusal: str = "") -> HttpResponse:
    trials = Trial.objects.filter(clip__team=request.user.team, version=None).select_related("job", "clip")
    context = {"models": model_rows(Version.objects.all()), "trials": trials.order_by("-pk"), "refusal": refusal}
    return render(request, "catalog/catalogue.html", context, status=400 if refusal else 200)


def _version_page(request: SignedInRequest, version: Version, refusal: str = "") -> HttpResponse:
    [model] = model_rows(version.listing.versions.all())
    context = {
        "version": version,
        "model": model,
        "row": next(row for row in model.versions if row.version == version),
        "settings": setting_rows(version),
        "confusion": confusion_rows(version),
        "can_vary": can_vary(version),
        "why_kept": why_kept(version),
        "trial": Trial.objects.filter(version=version, clip__team=request.user.team).first(),
        "refusal": refusal,
    }
    return render(request, "catalog/version.html", context, status=400 if refusal else 200)
