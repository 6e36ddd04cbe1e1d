"""Everything that the incident page shows, in a fixed number of queries and without frames."""

from collections import defaultdict
from datetime import datetime

from typing_extensions import TypedDict

from ml.types import Gap
from webapp.analyses.models import Event, PersonSpan
from webapp.analyses.results import result_with
from webapp.incidents.clock import Placed, clips_on_clock
from webapp.incidents.models import Incident
from webapp.incidents.origin import Origin, origin_of
from webapp.incidents.summaries import ActionTime, time_per_action, tracks_over_time
from webapp.review.corrected import ReviewedEvent, corrected_version

Postures = dict[str, list[tuple[float, int]]]


class ClipOverview(Origin):
    id: int
    name: str
    analysis: int
    model: str
    status: str
    offset_s: float | None  # on the incident's clock
    duration_s: float
    gaps: list[Gap]
    main_action: str | None
    events: list[ReviewedEvent]


class Overview(TypedDict):
    id: int
    name: str
    on_hold: bool
    starts_at: datetime | None
    clips: list[ClipOverview]
    time_per_action: list[ActionTime]
    postures: Postures
    postures_off_clock: Postures  # over the clips whose time is unknown, laid end to end


def overview_of(incident: Incident) -> Overview:
    placed = clips_on_clock(incident)
    rows: defaultdict[int, list[Event]] = defaultdict(list)
    for row in Event.objects.filter(analysis__in=[clip.analysis for clip in placed]).select_related("reviewed_by"):
        rows[row.analysis_id].append(row)
    clips = [_clip_overview(clip, rows[clip.analysis.pk]) for clip in placed]
    on_clock, end_to_end, next_s = {}, {}, 0.0
    for clip in clips:
        if clip["offset_s"] is None:
            end_to_end[clip["analysis"]] = next_s
            next_s += clip["duration_s"]
        else:
            on_clock[clip["analysis"]] = clip["offset_s"]
    return Overview(
        id=incident.pk,
        name=incident.name,
        on_hold=incident.on_hold,
        starts_at=clips[0]["recorded_at"] if clips else None,
        clips=clips,
        time_per_action=time_per_action((clip["offset_s"], clip["events"]) for clip in clips),
        postures=_postures(on_clock),
        postures_off_clock=_postures(end_to_end),
    )


def _clip_overview(placed: Placed, rows: list[Event]) -> ClipOverview:
    analysis = placed.analysis
    result, corrected = result_with(analysis, [], []), corrected_version(analysis, rows)
    return ClipOverview(
        **origin_of(analysis.clip),
        id=analysis.clip_id,
        name=analysis.clip.name,
        analysis=analysis.pk,
        model=analysis.model_name,
        status=analysis.job.status,
        offset_s=placed.offset_s,
        duration_s=result["clip"]["duration_s"],
        gaps=result["gaps"],
        main_action=corrected.main_action,
        events=corrected.events,
    )


def _postures(offsets_s: dict[int, float]) -> Postures:
    spans: defaultdict[str, list[tuple[int, float, float]]] = defaultdict(list)
    rows = PersonSpan.objects.filter(analysis__in=offsets_s).values_list("analysis", "label", "start_s", "end_s")
    for analysis, label, start_s, end_s in rows:
        spans[label].append((analysis, start_s + offsets_s[analysis], end_s + offsets_s[analysis]))
    return {label: steps for label, of_label in spans.items() if (steps := tracks_over_time(of_label))}
