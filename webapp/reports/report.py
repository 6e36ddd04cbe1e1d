"""A report as plain data. The page and the PDF get nothing else, so neither can show what is withheld here."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import prefetch_related_objects
from django.utils import timezone

from webapp.analyses.labels import event_name
from webapp.analyses.models import Event
from webapp.analyses.templatetags.durations import clock
from webapp.reports.colours import label_colour
from webapp.reports.cpr_card import CprCard, cpr_card
from webapp.reports.frames import covers
from webapp.reports.key_frames import KeyFrame, has_pictures, key_frames
from webapp.reports.provenance import provenance
from webapp.reports.scope import Scope, Shown
from webapp.reports.summary import Chip, Findings, Summary, by_importance, summary_of_clip, summary_of_incident
from webapp.reports.timeline import Timeline, timeline_of_clip, timeline_of_incident
from webapp.reports.wording import date_and_time, details_of, duration, from_to, review_of
from webapp.review.corrected import ReviewedEvent, certainty, corrected_version
from webapp.review.models import Note

MOST_EVENTS = 100  # listed for one clip
CAUTION = (
    "The model misses people and actions, and finds some that are not there. "
    "A number such as #3 follows one track, and is not a count of people."
)
BLURS = {
    "frame": "Blurred over the whole frame.",
    "people": "Only the people that the model tracked are blurred.",
    "none": "",
}


@dataclass(frozen=True)
class EventLine:
    start_s: float
    when: str
    name: str
    status: Chip
    details: str
    review: str
    at_moment: bool


@dataclass(frozen=True)
class NoteLine:
    text: str
    about: str


@dataclass(frozen=True)
class Part:
    """What a report says of one clip."""

    analysis_id: int
    title: str
    about: str
    warnings: list[str]
    summary: Summary
    timeline: Timeline | None
    events: list[EventLine]
    events_note: str
    key_frames: list[KeyFrame]
    cpr: CprCard | None
    notes: list[NoteLine]
    provenance: list[tuple[str, str]]
    moment_s: float | None


@dataclass(frozen=True)
class Report:
    kind: str
    title: str
    made: str
    warnings: list[str]
    summary: Summary | None  # of an incident, as is the timeline
    timeline: Timeline | None
    parts: list[Part]
    moment: str
    blur: str
    withheld: str
    caution: str = CAUTION


def build_report(scope: Scope, moment_s: float | None = None) -> Report:
    """`moment_s` is on the incident's clock, or the clip's. The number of queries does not grow with the clips."""
    clips, notes, shown, incident = _findings(scope), scope.notes(), scope.shown, scope.incident
    kind = "Incident report" if incident else "Clip report"
    name = incident.name if incident else clips[0].analysis.clip.name
    return Report(
        kind=kind,
        title=name if shown.names else kind,
        made=date_and_time(timezone.now()),
        warnings=_incident_warnings(scope, clips),
        summary=summary_of_incident(clips) if incident else None,
        timeline=timeline_of_incident(clips, moment_s) if incident else None,
        parts=[_part(scope, clip, notes, moment_s) for clip in clips],
        moment="" if moment_s is None else clock(moment_s),
        blur=BLURS[shown.blur],
        withheld=_withheld(shown) if scope.share else "",
    )


def _findings(scope: Scope) -> list[Findings]:
    analyses = [placed.analysis for placed in scope.clips]
    prefetch_related_objects(analyses, "playback__job", "clip__uploaded_by", "version")
    rows = defaultdict(list)
    for row in Event.objects.filter(analysis__in=analyses).select_related("reviewed_by"):
        rows[row.analysis_id].append(row)
    return [
        Findings.of(number, placed, corrected_version(placed.analysis, rows[placed.analysis.pk]))
        for number, placed in enumerate(scope.clips, 1)
    ]


def _part(scope: Scope, clip: Findings, notes: list[Note], moment_s: float | None) -> Part:
    analysis, shown, events = clip.analysis, scope.shown, clip.corrected.events
    length_s = clip.result["clip"]["duration_s"]
    t = None if moment_s is None or clip.offset_s is None else round(moment_s - clip.offset_s, 3)
    t = t if t is not None and 0 <= t <= length_s else None
    listed = sorted(sorted(events, key=by_importance)[:MOST_EVENTS], key=lambda event: event["start_s"])
    placed = "its time is not known" if clip.offset_s is None else f"starts at {clock(clip.offset_s)} on the timeline"
    length = "A photograph" if clip.is_photograph else f"{duration(length_s)} long"
    pictured = shown.pictures and has_pictures(analysis)
    return Part(
        analysis_id=analysis.pk,
        title=f"Clip {clip.number}" + (f": {analysis.clip.name}" if shown.names else ""),
        about=f"{length}; {placed}. The times below are the clip's own.",
        warnings=_clip_warnings(clip, shown),
        summary=summary_of_clip(clip),
        timeline=None if clip.is_photograph else timeline_of_clip(clip, t),
        events=[_event_line(event, clip, shown, t) for event in listed],
        events_note=_events_note(clip),
        key_frames=key_frames(analysis, events, len(scope.clips)) if pictured else [],
        cpr=cpr_card(clip),
        notes=[_note_line(note, shown) for note in notes if note.clip_id == analysis.clip_id],
        provenance=provenance(clip, shown),
        moment_s=t,
    )


def _event_line(event: ReviewedEvent, clip: Findings, shown: Shown, t: float | None) -> EventLine:
    return EventLine(
        start_s=event["start_s"],
        when=from_to(event),
        name=event_name(event["label"]),
        status=Chip(certainty(event).capitalize(), certainty(event), label_colour(event["label"])),
        details=details_of(event, None if clip.is_photograph else clip.analysis.summary["analysed_s"], shown),
        review=review_of(event, shown),
        at_moment=t is not None and covers(event, t),
    )


def _events_note(clip: Findings) -> str:
    count = len(clip.corrected.events)
    if count:
        return f"These are the {MOST_EVENTS} most important of {count}. The timeline has all." * (count > MOST_EVENTS)
    if clip.corrected.rejected:
        return "None is left after review."
    return "None found in what was analysed." if clip.analysis.summary["analysed_s"] else "Nothing has been analysed."


def _note_line(note: Note, shown: Shown) -> NoteLine:
    about = ["" if note.t is None else f"At {clock(note.t)}", note.author.username if shown.users else ""]
    return NoteLine(note.text, " · ".join([*filter(None, about), f"written {date_and_time(note.written_at)}"]))


def _clip_warnings(clip: Findings, shown: Shown) -> list[str]:
    warnings = {
        clip.analysis.version.limit: bool(clip.analysis.version.limit),
        "The analysis has not finished, so this report is incomplete.": clip.analysis.job.active,
        "The file does not say how fast it was recorded, so times and rates are assumed.": (
            clip.result["clip"]["timing"] == "assumed" and not clip.is_photograph
        ),
        "The file's clock jumps, so more time may have passed than the clip shows.": bool(
            clip.result.get("clock_jumps")
        ),
        "There are no key frames, because the clip has not been converted for playback.": (
            shown.pictures and not has_pictures(clip.analysis)
        ),
    }
    return [text for text, holds in warnings.items() if holds]


def _incident_warnings(scope: Scope, clips: list[Findings]) -> list[str]:
    untimed = ", ".join(str(clip.number) for clip in clips if clip.offset_s is None)
    warnings = {
        "This incident has no clips.": not clips,
        f"Clips added to the incident since this link was made are left out: {scope.left_out}.": scope.left_out,
        f"Not on the incident's timeline, because the time of recording is not known: clip {untimed}.": untimed,
    }
    return [text for text, holds in warnings.items() if holds]


def _withheld(shown: Shown) -> str:
    parts = {
        "video": shown.video,
        "pictures": shown.pictures,
        "location": shown.location,
        "notes": shown.notes,
        "file names": shown.names,
        "names of users": shown.users,
    }
    return f"Not shared: {', '.join(name for name, included in parts.items() if not included)}."
