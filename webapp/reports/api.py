from pathlib import PurePath

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Body, Router, Status

from webapp.accounts.access import SignedInRequest
from webapp.analyses.api import find_analysis
from webapp.analyses.models import Analysis
from webapp.downloads import attached, file_response
from webapp.incidents.api import find_incident
from webapp.incidents.models import Incident
from webapp.jobs.models import Job
from webapp.reports import shares
from webapp.reports.formats import FORMATS
from webapp.reports.key_frames import draw_key_frame
from webapp.reports.models import Export, Share
from webapp.reports.pdf import report_as_pdf
from webapp.reports.schemas import LATEST_S, ExportIn, ExportOut, ShareIn, ShareOut
from webapp.reports.scope import TO_THE_TEAM, Scope
from webapp.reports.videos import events_digest, request_export

router = Router(tags=["reports"])


def _find_export(request: SignedInRequest, export_id: int) -> Export:
    return get_object_or_404(Export, pk=export_id, analysis__in=Analysis.objects.visible_to(request.user))


def shares_of(request: SignedInRequest, subject: Analysis | Incident) -> list[ShareOut]:
    """A clip lists the links of all its analyses, so that analysing again hides none."""
    links = request.user.team.shares.filter(preview=False).select_related("created_by").order_by("-pk")
    theirs = links.filter(incident=subject) if isinstance(subject, Incident) else links.filter(clips=subject.clip)
    return [_share_out(request, share) for share in theirs]


def _share_out(request: SignedInRequest, share: Share) -> ShareOut:
    url = shares.url_of(share, request)
    return ShareOut(
        id=share.pk,
        url=url,
        local_only=shares.only_this_machine(url),
        status=share.status,
        contents=shares.contents(share),
        created_by=share.created_by.username,
        expires_at=share.expires_at,
        views=share.views,
    )


def exports_of(analysis: Analysis) -> list[ExportOut]:
    digest = events_digest(analysis)
    return [_export_out(export, digest) for export in analysis.exports.select_related("job").order_by("-pk")]


def _export_out(export: Export, digest: str) -> ExportOut:
    return ExportOut(
        id=export.pk,
        status=export.job.status,
        progress=export.job.progress,
        cause=export.job.cause,
        start_s=export.start_s,
        end_s=export.end_s,
        blur=export.blur,
        outdated=export.events_digest != digest,
        url=reverse("api:get_export_video", args=[export.pk]),
    )


def _file_name(analysis: Analysis, ending: str) -> str:
    return f"{PurePath(analysis.clip.name).stem}-{ending}"


@router.post("/analyses/{int:analysis_id}/shares", response=ShareOut)
def share_analysis(request: SignedInRequest, analysis_id: int, asked: Body[ShareIn] = ShareIn()) -> ShareOut:  # noqa: B008
    """With no body, the link lasts 7 days and shows no video, pictures, location, notes or names."""
    return _share_out(request, shares.create_share(request.user, find_analysis(request, analysis_id), asked))


@router.post("/incidents/{int:incident_id}/shares", response=ShareOut)
def share_incident(request: SignedInRequest, incident_id: int, asked: Body[ShareIn] = ShareIn()) -> ShareOut:  # noqa: B008
    """The link covers the clips that the incident has now."""
    return _share_out(request, shares.create_share(request.user, find_incident(request, incident_id), asked))


@router.get("/analyses/{int:analysis_id}/shares", response=list[ShareOut])
def list_analysis_shares(request: SignedInRequest, analysis_id: int) -> list[ShareOut]:
    """Every link that shows this clip: to any of its analyses, or to an incident."""
    return shares_of(request, find_analysis(request, analysis_id))


@router.get("/incidents/{int:incident_id}/shares", response=list[ShareOut])
def list_incident_shares(request: SignedInRequest, incident_id: int) -> list[ShareOut]:
    return shares_of(request, find_incident(request, incident_id))


@router.delete("/shares/{int:share_id}", response={204: None})
def revoke_share(request: SignedInRequest, share_id: int) -> Status[None]:
    shares.revoke(request.user, get_object_or_404(request.user.team.shares, pk=share_id))
    return Status(204, None)


@router.get("/analyses/{int:analysis_id}/report.pdf")
def get_analysis_pdf(request: SignedInRequest, analysis_id: int) -> HttpResponseBase:
    analysis = find_analysis(request, analysis_id)
    pdf = HttpResponse(report_as_pdf(Scope.of(analysis)), "application/pdf")
    return attached(pdf, _file_name(analysis, "report.pdf"))


@router.get("/incidents/{int:incident_id}/report.pdf")
def get_incident_pdf(request: SignedInRequest, incident_id: int) -> HttpResponseBase:
    incident = find_incident(request, incident_id)
    return attached(HttpResponse(report_as_pdf(Scope.of(incident)), "application/pdf"), f"{incident.name}-report.pdf")


@router.get("/analyses/{int:analysis_id}/pictures/{int:at_ms}")
def get_picture(request: SignedInRequest, analysis_id: int, at_ms: int) -> HttpResponse:
    """A JPEG of the picture at this millisecond, with boxes and labels."""
    analysis = find_analysis(request, analysis_id)
    if at_ms < LATEST_S and (jpeg := draw_key_frame(analysis, at_ms, TO_THE_TEAM.blur)):
        return HttpResponse(jpeg, "image/jpeg")
    raise Http404


@router.get("/analyses/{int:analysis_id}/exports/{filename}", description=f"One of {', '.join(FORMATS)}.")
def download(request: SignedInRequest, analysis_id: int, filename: str) -> HttpResponseBase:
    analysis = find_analysis(request, analysis_id)
    if filename not in FORMATS:
        raise Http404
    file = HttpResponse(FORMATS[filename].write(analysis), FORMATS[filename].content_type)
    return attached(file, _file_name(analysis, filename))


@router.post("/analyses/{int:analysis_id}/exports", response=ExportOut)
def start_export(request: SignedInRequest, analysis_id: int, asked: Body[ExportIn] = ExportIn()) -> ExportOut:  # noqa: B008
    """Queue an annotated MP4, or give the one that is already there."""
    export = request_export(find_analysis(request, analysis_id), asked.blur, asked.start_s, asked.end_s)
    return _export_out(export, export.events_digest)


@router.get("/analyses/{int:analysis_id}/exports", response=list[ExportOut])
def list_exports(request: SignedInRequest, analysis_id: int) -> list[ExportOut]:
    return exports_of(find_analysis(request, analysis_id))


@router.get("/exports/{int:export_id}", response=ExportOut)
def get_export(request: SignedInRequest, export_id: int) -> ExportOut:
    export = _find_export(request, export_id)
    return _export_out(export, events_digest(export.analysis))


@router.get("/exports/{int:export_id}/video")
def get_export_video(request: SignedInRequest, export_id: int) -> HttpResponseBase:
    export = _find_export(request, export_id)
    if export.job.status != Job.Status.DONE:
        raise Http404
    return attached(file_response(request, export.file, "video/mp4"), _file_name(export.analysis, "annotated.mp4"))


@router.delete("/exports/{int:export_id}", response={204: None})
def delete_export(request: SignedInRequest, export_id: int) -> Status[None]:
    """This also stops one that is being made."""
    _find_export(request, export_id).delete()
    return Status(204, None)
