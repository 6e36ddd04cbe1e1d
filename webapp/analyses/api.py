from django.http import Http404, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Form, Router

from ml import types
from ml.errors import BadOptions
from webapp.accounts.access import SignedInRequest
from webapp.analyses import intake, results
from webapp.analyses.models import Analysis
from webapp.analyses.schemas import Choices, Started, State, Timeline
from webapp.downloads import file_response
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.review.thumbnails import renew_thumbnail

LONGEST_WINDOW_S = 60

router = Router(tags=["analyses"])


def find_analysis(request: SignedInRequest, analysis_id: int) -> Analysis:
    return get_object_or_404(Analysis.objects.visible_to(request.user), pk=analysis_id)


def state_of(analysis: Analysis) -> State:
    job, copying = analysis.job, analysis.playback.job
    return State(
        id=analysis.pk,
        clip=analysis.clip_id,
        status=job.status,
        progress=job.progress,
        position=queue.positions(job.kind).get(job.pk) if job.status == Job.Status.QUEUED else None,
        left_s=job.left_s,
        cause=job.cause,
        worker=queue.worker_state(job.kind),
        playback={"status": copying.status, "progress": copying.progress, "cause": copying.cause},
        analysed_s=analysis.summary["analysed_s"],
        summary=results.result_with(analysis, [], []),
    )


def _started(analysis: Analysis) -> Started:
    return Started(id=analysis.clip_id, analysis=analysis.pk)


@router.post("/clips/{int:clip_id}/analyses", response=Started)
def analyse_again(request: SignedInRequest, clip_id: int, choices: Form[Choices]) -> Started:
    clip = get_object_or_404(request.user.team.clips, pk=clip_id)
    order = choices.order(request.user).with_camera(choices.named_camera(request.user), clip)
    return _started(intake.start_analysis(clip, order))


@router.get("/analyses/{int:analysis_id}", response=State)
def get_state(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """How far the analysis has come. `summary` is its result so far, without frames and events."""
    return JsonResponse(state_of(find_analysis(request, analysis_id)))


@router.post("/analyses/{int:analysis_id}/cancel", response=State)
def cancel(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """What was found so far is kept. An analysis that has ended stays as it is."""
    queue.cancel(find_analysis(request, analysis_id).job)
    return get_state(request, analysis_id)


@router.post("/analyses/{int:analysis_id}/retry", response=Started)
def retry(request: SignedInRequest, analysis_id: int) -> Started:
    """Queue a new analysis with the same choices, on the model's current version."""
    return _started(intake.retry(find_analysis(request, analysis_id), request.user))


@router.get("/analyses/{int:analysis_id}/result", response=types.Result)
def get_result(request: SignedInRequest, analysis_id: int) -> HttpResponseBase:
    """The model's own output. Until the analysis is done, it is partial and the rest of the clip is a gap."""
    return results.result_response(find_analysis(request, analysis_id))


@router.get("/analyses/{int:analysis_id}/timeline", response=Timeline)
def get_timeline(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """The model's own events and each person's spans. Open the socket with `after=seq` to follow on from here."""
    analysis = find_analysis(request, analysis_id)
    events = [event.as_result() for event in analysis.events.order_by("start_s", "number") if not event.added]
    return JsonResponse(Timeline(seq=analysis.seq, events=events, spans=results.spans_of(analysis.spans.all())))


@router.get("/analyses/{int:analysis_id}/frames", response=list[types.Frame])
def get_frames(request: SignedInRequest, analysis_id: int, start_s: float, end_s: float) -> JsonResponse:
    """The frames from `start_s` up to, and not including, `end_s`."""
    analysis = find_analysis(request, analysis_id)
    if not 0 <= end_s - start_s <= LONGEST_WINDOW_S:
        raise BadOptions(f"end_s must follow start_s by at most {LONGEST_WINDOW_S} seconds.")
    return JsonResponse(results.frames_between(analysis, start_s, end_s), safe=False)


@router.get("/analyses/{int:analysis_id}/video")
def get_video(request: SignedInRequest, analysis_id: int) -> HttpResponseBase:
    """An MP4 whose time is the result's. It is there once the state's `playback.status` is done."""
    playback = find_analysis(request, analysis_id).playback
    if playback.job.status != Job.Status.DONE:
        raise Http404
    return file_response(request, playback.file, "video/mp4")


@router.post("/analyses/{int:analysis_id}/video", response=State)
def convert_video(request: SignedInRequest, analysis_id: int) -> JsonResponse:
    """Make the MP4 again by transcoding, for when it failed or does not play."""
    intake.convert_again(find_analysis(request, analysis_id).playback)
    return get_state(request, analysis_id)


@router.get("/analyses/{int:analysis_id}/events/{int:event_id}/thumbnail")
def get_thumbnail(request: SignedInRequest, analysis_id: int, event_id: int) -> HttpResponseBase:
    event = get_object_or_404(find_analysis(request, analysis_id).events, number=event_id)
    if not event.thumbnail and event.corrections.exists():  # it was corrected before the playback copy was ready
        renew_thumbnail(event)
    if not event.thumbnail:
        raise Http404
    return file_response(request, event.thumbnail, "image/jpeg")
