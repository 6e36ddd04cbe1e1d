"""Reading an analysis back: whole, without its frames, by time, or as socket messages."""

from collections.abc import AsyncIterator, Iterator
from typing import cast

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from typing_extensions import TypedDict

from ml import types
from ml.result import build_result
from ml.result_file import json_pieces
from webapp.analyses.models import Analysis, PersonSpan
from webapp.analyses.spans import LabelSpan
from webapp.jobs.models import Job

# On SQLite a long read would hold up the worker's writes.
BATCHES_PER_READ = 100
CHUNK_BYTES = 1024 * 1024
UNFINISHED: dict[str, str] = {
    Job.Status.QUEUED: "not analysed yet",
    Job.Status.RUNNING: "not analysed yet",
    Job.Status.FAILED: "analysis failed",
    Job.Status.CANCELLED: "cancelled",
}


class Message(TypedDict):
    seq: int
    status: str
    progress: float
    frames: list[types.Frame]
    events: list[types.Event]
    spans: list[LabelSpan]


def result_with(analysis: Analysis, frames: list[types.Frame], events: list[types.Event]) -> types.Result:
    """With empty lists, this is what holds for the clip as a whole, and needs no query."""
    model = types.ModelName(name=analysis.model_name, version=analysis.model_version)
    unfinished = UNFINISHED.get(analysis.job.status)
    return build_result(model, analysis.clip_facts, analysis.summary, frames, events, unfinished)


def result_pieces(analysis: Analysis) -> Iterator[str]:
    """As JSON, the result as it stood when `analysis` was read, though the job may have gone on since."""
    events: dict[int, types.Event] = {}

    def batches() -> Iterator[list[types.Frame]]:
        for after in range(0, analysis.seq, BATCHES_PER_READ):
            if not (messages := _stored_messages(analysis, after)):
                raise Http404  # it was deleted on the way, and the frames so far must not pass for all of them
            for message in messages:
                events.update((event["id"], event) for event in message["events"])
                yield message["frames"]

    return json_pieces(batches(), lambda: result_with(analysis, [], list(events.values())))


def result_response(analysis: Analysis) -> HttpResponseBase:
    """A long result is sent as it is read. Under ASGI, Django would collect all of a plain iterator first."""
    pieces = result_pieces(analysis)

    def next_chunk() -> bytes:
        chunk = bytearray()
        while len(chunk) < CHUNK_BYTES and (piece := next(pieces, "")):
            chunk += piece.encode()
        return bytes(chunk)

    async def chunks(chunk: bytes) -> AsyncIterator[bytes]:
        while chunk:
            yield chunk
            chunk = await sync_to_async(next_chunk)()

    if len(first := next_chunk()) < CHUNK_BYTES:
        return HttpResponse(first, "application/json")
    return StreamingHttpResponse(chunks(first), "application/json")


def frames_between(analysis: Analysis, start_s: float, end_s: float) -> list[types.Frame]:
    """From `start_s` up to, and not including, `end_s`."""
    batches = analysis.batches.filter(last_s__gte=start_s, first_s__lt=end_s).order_by("last_s")
    stored = batches.values_list("frames", flat=True)
    return [frame for frames in stored for frame in frames if start_s <= frame["t"] < end_s]


def spans_of(rows: QuerySet[PersonSpan]) -> list[LabelSpan]:
    return cast(list[LabelSpan], list(rows.values(*LabelSpan.__annotations__)))


def messages_after(analysis: Analysis, after: int) -> list[Message]:
    """The next messages for a client that has seen `after`. How the job ended is the message after its last batch."""
    if after < analysis.seq:
        return _stored_messages(analysis, after)
    job = analysis.job
    if job.active or after > analysis.seq:
        return []
    return [Message(seq=analysis.seq + 1, status=job.status, progress=job.progress, frames=[], events=[], spans=[])]


def _stored_messages(analysis: Analysis, after: int) -> list[Message]:
    batches = analysis.batches.filter(seq__gt=after, seq__lte=min(after + BATCHES_PER_READ, analysis.seq))
    return [
        Message(
            seq=batch.seq,
            status=Job.Status.RUNNING.value,
            progress=batch.progress,
            frames=batch.frames,
            events=batch.events,
            spans=batch.spans,
        )
        for batch in batches.order_by("seq")
    ]
