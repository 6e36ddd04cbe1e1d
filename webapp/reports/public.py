"""Everything that a link reaches. Each request looks the link up again, and no answer may be stored."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Concatenate, ParamSpec

from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from webapp.accounts.models import User
from webapp.analyses.models import Analysis
from webapp.downloads import attached, file_response
from webapp.jobs.models import Job
from webapp.reports.key_frames import draw_key_frame, key_frames
from webapp.reports.models import Share
from webapp.reports.pdf import report_as_pdf
from webapp.reports.report import build_report
from webapp.reports.schemas import LATEST_S
from webapp.reports.scope import Scope
from webapp.reports.videos import request_export
from webapp.review.corrected import corrected_version

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# A player has to ask for more this often, so a link that is revoked stops while it plays.
LONGEST_PART = 1024 * 1024

Route = ParamSpec("Route")


def moment_in(request: HttpRequest) -> float | None:
    with suppress(KeyError, ValueError):
        if 0 <= (t := float(request.GET["t"])) <= LATEST_S:
            return t
    return None


def through_link(
    view: Callable[Concatenate[HttpRequest, Scope, Route], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """A link that never existed, one that has ended, and what a link withholds all get the same answer."""

    @wraps(view)
    def guarded(request: HttpRequest, slug: str, *args: Route.args, **kwargs: Route.kwargs) -> HttpResponseBase:
        try:
            response = view(request, _scope(request, slug), *args, **kwargs)
        except Http404:
            response = HttpResponse(render_to_string("reports/gone.html"), status=404)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return require_safe(guarded)


def _scope(request: HttpRequest, slug: str) -> Scope:
    share = Share.objects.live().filter(slug=slug).first()
    if share is None or (share.preview and not _in_team(request, share)):
        raise Http404
    scope = Scope.of_share(share)
    if not scope.clips:
        raise Http404
    return scope


def _in_team(request: HttpRequest, share: Share) -> bool:
    return isinstance(request.user, User) and request.user.team_id == share.team_id


def _shared_analysis(scope: Scope, analysis_id: int, included: bool) -> Analysis:
    for placed in scope.clips:
        if included and placed.analysis.pk == analysis_id:
            return placed.analysis
    raise Http404


@through_link
def page(request: HttpRequest, scope: Scope) -> HttpResponse:
    share = scope.share
    assert share
    if request.method == "GET":
        Share.objects.filter(pk=share.pk).update(views=F("views") + 1)
    # Without the request, the page is the same whoever is signed in.
    context = {"report": build_report(scope, moment_in(request)), "slug": share.slug, "video": share.video}
    return HttpResponse(render_to_string("reports/shared.html", context))


@through_link
def pdf(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    return attached(HttpResponse(report_as_pdf(scope), "application/pdf"), "report.pdf")


@through_link
def picture(request: HttpRequest, scope: Scope, analysis_id: int, at_ms: int) -> HttpResponse:
    """Only the report's own key frames: any moment would be the video."""
    analysis = _shared_analysis(scope, analysis_id, scope.shown.pictures)
    frames = key_frames(analysis, corrected_version(analysis).events, len(scope.clips))
    if any(frame.at_ms == at_ms for frame in frames) and (jpeg := draw_key_frame(analysis, at_ms, scope.shown.blur)):
        return HttpResponse(jpeg, "image/jpeg")
    raise Http404


@through_link
def video(request: HttpRequest, scope: Scope, analysis_id: int) -> HttpResponseBase:
    """202 while it is being made. A video from before a correction is not served."""
    analysis = _shared_analysis(scope, analysis_id, scope.shown.video)
    export = None if analysis.job.active else request_export(analysis, scope.shown.blur, retry=False)
    if export is None or export.job.active:
        return HttpResponse(status=202, headers={"Retry-After": "2"})
    if export.job.status != Job.Status.DONE:
        raise Http404
    return file_response(request, export.file, "video/mp4", LONGEST_PART)
