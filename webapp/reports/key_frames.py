"""A report's pictures. They are drawn for each request, so there is no copy to outlive a link or a correction."""

from dataclasses import dataclass
from itertools import islice

from ml.video.overlay import Blur, as_jpeg, render
from ml.video.seek import pictures_from
from webapp.analyses.models import Analysis
from webapp.analyses.templatetags.durations import clock
from webapp.jobs.models import Job
from webapp.reports.marks import Marker, caption_of
from webapp.reports.summary import by_importance
from webapp.review.corrected import ReviewedEvent
from webapp.storage import local_file

MOST_PER_CLIP, MOST_PER_REPORT = 6, 24
AFTER_START_S = 1.0  # an event's first frame often still shows what came before
APART_MS = 1000


@dataclass(frozen=True)
class KeyFrame:
    at_ms: int
    caption: str


def has_pictures(analysis: Analysis) -> bool:
    return analysis.playback.job.status == Job.Status.DONE


def key_frames(analysis: Analysis, events: list[ReviewedEvent], clips_in_report: int) -> list[KeyFrame]:
    """The first of each label, and then the rest, by importance. A clip with no events shows its middle."""
    count = min(max(MOST_PER_REPORT // clips_in_report, 1), MOST_PER_CLIP)
    ranked = sorted(events, key=by_importance)
    firsts = {event["label"]: event["id"] for event in reversed(ranked)}.values()
    chosen: list[KeyFrame] = []
    for event in sorted(ranked, key=lambda event: event["id"] not in firsts):
        t = min(event["start_s"] + AFTER_START_S, (event["start_s"] + event["end_s"]) / 2)
        if len(chosen) < count and all(abs(t * 1000 - other.at_ms) >= APART_MS for other in chosen):
            chosen.append(KeyFrame(round(t * 1000), f"{clock(t)} · {caption_of(event)}"))
    middle_s = analysis.clip_facts["duration_s"] / 2
    middle = KeyFrame(round(middle_s * 1000), f"{clock(middle_s)} · The middle of the clip")
    return sorted(chosen, key=lambda frame: frame.at_ms) or [middle]


def draw_key_frame(analysis: Analysis, at_ms: int, blur: Blur) -> bytes | None:
    """A JPEG, or None where there is no picture."""
    if not has_pictures(analysis):
        return None
    # The picture on show at that moment may date from before the event, so take the next one.
    with local_file(analysis.playback.file) as path:
        pair = list(islice(pictures_from(path, at_ms / 1000), 2))
    if not pair:
        return None
    picture = pair[0] if pair[0].t >= at_ms / 1000 else pair[-1]
    marks = Marker(analysis, window_s=0).at(picture.t)
    return as_jpeg(render(picture, (analysis.clip.width, analysis.clip.height), marks, blur))
