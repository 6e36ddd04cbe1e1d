from pathlib import Path
from typing import cast

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, UploadedFile

from webapp.accounts.access import SignedInRequest
from webapp.analyses import deletion
from webapp.uploads import parts
from webapp.uploads.models import Upload
from webapp.uploads.schemas import NewUpload, UploadChoices, Uploaded, UploadOut

RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}

router = Router(tags=["uploads"])


def _own(request: SignedInRequest) -> QuerySet[Upload]:
    return request.user.uploads.filter(team=request.user.team)


@router.post("/clips", response=Uploaded)
def upload_clip(request: SignedInRequest, file: File[UploadedFile], choices: Form[UploadChoices]) -> Uploaded:
    """Store a clip and queue its analysis. A file that the team already has is stored once, and analysed as asked."""
    path = Path(cast(TemporaryUploadedFile, file).temporary_file_path())
    accepted = choices.accept(request.user, path, file.name or "clip")
    return Uploaded.of(accepted.analysis, accepted.repeated)


@router.delete("/clips/{int:clip_id}", response={204: None})
def delete_clip(request: SignedInRequest, clip_id: int) -> HttpResponse:
    """Remove the clip for good, with every analysis, copy, job and link made from it."""
    deletion.delete_clip(get_object_or_404(request.user.team.clips, pk=clip_id), request.user)
    return HttpResponse(status=204)


@router.post("/uploads", response=UploadOut)
def begin_upload(request: SignedInRequest, new: Form[NewUpload]) -> Upload:
    """Begin an upload that can be resumed. Send its parts, and then finish it."""
    return parts.begin(request.user, new)


@router.get("/uploads", response=list[UploadOut])
def list_uploads(request: SignedInRequest) -> QuerySet[Upload]:
    """Your unfinished uploads."""
    return _own(request).filter(analysis=None).order_by("pk")


@router.get("/uploads/{int:upload_id}", response=UploadOut)
def get_upload(request: SignedInRequest, upload_id: int) -> Upload:
    return get_object_or_404(_own(request), pk=upload_id)


@router.put("/uploads/{int:upload_id}", response=UploadOut, openapi_extra=RAW_BODY)
def send_part(request: SignedInRequest, upload_id: int, offset: int) -> Upload:
    """The body is the file's bytes from `offset`. The answer is 409 unless that is the upload's `received`."""
    upload = get_upload(request, upload_id)
    parts.append(upload, offset, request.read)
    return upload


@router.post("/uploads/{int:upload_id}/finish", response=Uploaded)
def finish_upload(request: SignedInRequest, upload_id: int, choices: Form[UploadChoices]) -> Uploaded:
    """Store the clip and queue its analysis, once. Any choices given here replace all of those given at the start."""
    return parts.finish(get_upload(request, upload_id), choices if request.POST else None)


@router.delete("/uploads/{int:upload_id}", response={204: None})
def discard_upload(request: SignedInRequest, upload_id: int) -> HttpResponse:
    parts.discard(get_upload(request, upload_id))
    return HttpResponse(status=204)
