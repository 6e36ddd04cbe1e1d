from typing import Annotated

from django.db import transaction
from django.db.models import QuerySet
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from ml.errors import BadOptions
from webapp.accounts.access import SignedInRequest
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.incidents.listing import incidents_of
from webapp.incidents.models import Incident
from webapp.incidents.origin import correct_origin, origin_of, restore_origin
from webapp.incidents.overview import Overview, overview_of
from webapp.incidents.schemas import Candidate, IncidentIn, IncidentOut, OriginIn, OriginOut
from webapp.review.schemas import ONE_LINE, Step
from webapp.upkeep.retention import set_hold

LISTED = 100

router = Router(tags=["incidents"])


def find_incident(request: SignedInRequest, incident_id: int) -> Incident:
    return get_object_or_404(request.user.team.incidents, pk=incident_id)


def _find_clip(request: SignedInRequest, clip_id: int) -> Clip:
    return get_object_or_404(request.user.team.clips, pk=clip_id)


@router.get("/incidents", response=list[IncidentOut])
def list_incidents(request: SignedInRequest, before: int | None = None) -> QuerySet[Incident]:
    """The newest hundred. For the next hundred, give the last id as `before`."""
    incidents = incidents_of(request.user)
    return (incidents if before is None else incidents.filter(pk__lt=before))[:LISTED]


@router.post("/incidents", response=IncidentOut)
def create_incident(request: SignedInRequest, incident: IncidentIn) -> Incident:
    return request.user.team.incidents.create(name=incident.name)


@router.get("/incidents/{int:incident_id}", response=Overview)
def get_incident(request: SignedInRequest, incident_id: int) -> JsonResponse:
    """Its clips on one clock, with their corrected events, and the summaries."""
    return JsonResponse(overview_of(find_incident(request, incident_id)))


@router.patch("/incidents/{int:incident_id}", response=IncidentOut)
def rename_incident(request: SignedInRequest, incident_id: int, renamed: IncidentIn) -> Incident:
    incident = get_object_or_404(incidents_of(request.user), pk=incident_id)
    incident.name = renamed.name
    incident.save(update_fields=["name"])
    return incident


@router.delete("/incidents/{int:incident_id}", response={204: None})
def delete_incident(request: SignedInRequest, incident_id: int) -> Status[None]:
    """Its share links end. Its clips stay."""
    incident = find_incident(request, incident_id)
    if incident.on_hold:
        raise BadOptions("This incident is on hold. End the hold first.")
    with transaction.atomic():
        Entry.record(request.user, Entry.Action.DELETION, f"Deleted the incident {incident.name}")
        incident.delete()
    return Status(204, None)


@router.put("/incidents/{int:incident_id}/hold", response={204: None})
def hold_incident(request: SignedInRequest, incident_id: int) -> Status[None]:
    """Its clips outlast the retention period, for as long as they are in it."""
    set_hold(find_incident(request, incident_id), True, request.user)
    return Status(204, None)


@router.delete("/incidents/{int:incident_id}/hold", response={204: None})
def release_incident(request: SignedInRequest, incident_id: int) -> Status[None]:
    """Those of its clips that are past the retention period are deleted within a minute."""
    set_hold(find_incident(request, incident_id), False, request.user)
    return Status(204, None)


@router.get("/incidents/{int:incident_id}/candidates", response=list[Candidate])
def list_candidates(
    request: SignedInRequest, incident_id: int, q: Annotated[str, Query(max_length=255, pattern=ONE_LINE)] = ""
) -> list[Candidate]:
    """The newest hundred clips that are in no incident and have `q` in their name."""
    clips = find_incident(request, incident_id).team.clips.filter(incident=None, name__icontains=q).order_by("-pk")
    return [Candidate(id=clip.pk, name=clip.name, recorded_at=clip.recorded_at) for clip in clips[:LISTED]]


@router.put("/incidents/{int:incident_id}/clips/{int:clip_id}", response={204: None})
def add_clip(request: SignedInRequest, incident_id: int, clip_id: int) -> Status[None]:
    """A clip is in one incident at most, so it leaves any other."""
    clip = _find_clip(request, clip_id)
    clip.incident = find_incident(request, incident_id)
    clip.save(update_fields=["incident"])
    return Status(204, None)


@router.delete("/incidents/{int:incident_id}/clips/{int:clip_id}", response={204: None})
def remove_clip(request: SignedInRequest, incident_id: int, clip_id: int) -> Status[None]:
    incident = find_incident(request, incident_id)
    incident.clips.remove(get_object_or_404(incident.clips, pk=clip_id))
    return Status(204, None)


@router.get("/clips/{int:clip_id}/origin", response=OriginOut)
def get_origin(request: SignedInRequest, clip_id: int) -> OriginOut:
    """When and where the clip was recorded, how that is known, and who changed it."""
    clip = _find_clip(request, clip_id)
    steps = clip.origin_corrections.select_related("author").order_by("pk")
    history = [Step(text=step.text, by=step.author.username, at=step.made_at) for step in steps]
    return OriginOut(**origin_of(clip), incident=clip.incident_id, history=history)


@router.patch("/clips/{int:clip_id}/origin", response=OriginOut)
def set_origin(request: SignedInRequest, clip_id: int, origin: OriginIn) -> OriginOut:
    """What is left out stays as it is, and null clears a value."""
    correct_origin(_find_clip(request, clip_id), request.user, origin.model_dump(exclude_unset=True))
    return get_origin(request, clip_id)


@router.delete("/clips/{int:clip_id}/origin", response=OriginOut)
def reset_origin(request: SignedInRequest, clip_id: int) -> OriginOut:
    """Go back to what the file says."""
    restore_origin(_find_clip(request, clip_id), request.user)
    return get_origin(request, clip_id)
