from django.db import transaction
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.errors import HttpError

from webapp.accounts.access import SignedInRequest
from webapp.accounts.models import User
from webapp.analyses.api import find_analysis
from webapp.analyses.models import Event
from webapp.audit.models import Entry
from webapp.review import corrections
from webapp.review.corrected import ReviewedEvent, corrected_version, reviewed_event
from webapp.review.models import Correction, Note
from webapp.review.schemas import CorrectionIn, EventIn, EventStep, NoteIn, NoteOut, ReviewOut

router = Router(tags=["review"])


def _find_event(request: SignedInRequest, analysis_id: int, event_id: int) -> Event:
    return get_object_or_404(find_analysis(request, analysis_id).events, number=event_id)


@router.get("/analyses/{int:analysis_id}/review", response=ReviewOut)
def get_review(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """The corrected version, and every step that led to it, oldest first."""
    analysis = find_analysis(request, analysis_id)
    corrected = corrected_version(analysis)
    steps = Correction.objects.filter(event__analysis=analysis).select_related("event", "author").order_by("pk")
    others = analysis.clip.analyses.exclude(pk=analysis.pk).filter(events__reviewed_at__isnull=False)
    review = ReviewOut(
        events=corrected.events,
        rejected=corrected.rejected,
        main_action=corrected.main_action,
        cpr=corrected.cpr,
        history=[
            EventStep(event=s.event.number, text=s.text, by=s.author.username, at=s.made_at, undoable=s.undoable)
            for s in steps
        ],
        reviewed_elsewhere=sorted(set(others.values_list("pk", flat=True))),
        team_labels=corrections.team_labels(request.user.team_id),
    )
    return JsonResponse(review)


@router.get("/analyses/{int:analysis_id}/events", response=list[ReviewedEvent])
def list_events(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """The events as corrected, without the rejected ones."""
    return JsonResponse(corrected_version(find_analysis(request, analysis_id)).events, safe=False)


@router.post("/analyses/{int:analysis_id}/events", response=ReviewedEvent)
def add_event(request: SignedInRequest, analysis_id: int, event: EventIn) -> JsonResponse:
    added = corrections.add_event(find_analysis(request, analysis_id), request.user, **event.model_dump())
    return JsonResponse(reviewed_event(added))


@router.patch("/analyses/{int:analysis_id}/events/{int:event_id}", response=ReviewedEvent)
def correct_event(request: SignedInRequest, analysis_id: int, event_id: int, correction: CorrectionIn) -> JsonResponse:
    """Confirm, reject, relabel or trim. What is left out stays as it is."""
    event = _find_event(request, analysis_id, event_id)
    corrections.correct_event(event, request.user, **correction.model_dump())
    return JsonResponse(reviewed_event(event))


@router.post("/analyses/{int:analysis_id}/events/{int:event_id}/undo", response=ReviewedEvent)
def undo_correction(request: SignedInRequest, analysis_id: int, event_id: int) -> JsonResponse:
    event = _find_event(request, analysis_id, event_id)
    corrections.undo(event, request.user)
    return JsonResponse(reviewed_event(event))


def _may_delete(user: User, note: Note) -> bool:
    return note.author_id == user.pk or user.role == User.Role.ADMIN


def _note_out(note: Note, user: User) -> NoteOut:
    by, at = note.author.username, note.written_at
    return NoteOut(id=note.pk, t=note.t, text=note.text, by=by, at=at, deletable=_may_delete(user, note))


@router.get("/clips/{int:clip_id}/notes", response=list[NoteOut])
def list_notes(request: SignedInRequest, clip_id: int) -> list[NoteOut]:
    notes = get_object_or_404(request.user.team.clips, pk=clip_id).notes.select_related("author").order_by("pk")
    return [_note_out(note, request.user) for note in notes]


@router.post("/clips/{int:clip_id}/notes", response=NoteOut)
def add_note(request: SignedInRequest, clip_id: int, note: NoteIn) -> NoteOut:
    clip = get_object_or_404(request.user.team.clips, pk=clip_id)
    with transaction.atomic():
        Entry.record(request.user, Entry.Action.CORRECTION, f"Added a note to {clip.name}")
        return _note_out(clip.notes.create(author=request.user, text=note.text, t=note.t), request.user)


@router.delete("/notes/{int:note_id}", response={204: None})
def delete_note(request: SignedInRequest, note_id: int) -> Status[None]:
    note = get_object_or_404(Note, clip__team=request.user.team, pk=note_id)
    if not _may_delete(request.user, note):
        raise HttpError(403, "Only its author or an admin can delete a note.")
    with transaction.atomic():
        Entry.record(request.user, Entry.Action.DELETION, f"Deleted a note by {note.author} on {note.clip.name}")
        note.delete()
    return Status(204, None)
