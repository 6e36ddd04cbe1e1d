"""An incident's clock starts with the first frame of its earliest clip."""

from dataclasses import dataclass

from webapp.analyses.models import Analysis
from webapp.incidents.models import Incident


@dataclass(frozen=True)
class Placed:
    analysis: Analysis
    offset_s: float | None  # None while the clip's time is unknown


def clips_on_clock(incident: Incident) -> list[Placed]:
    """The analysis that stands for each clip, earliest first, and then those whose time is unknown. One query."""
    analyses = Analysis.objects.current().filter(clip__incident=incident).select_related("clip", "job")
    timed = [(analysis, analysis.clip.recorded_at) for analysis in analyses.order_by("clip_id")]
    times = [time for _, time in timed if time]
    start = min(times, default=None)
    placed = [Placed(analysis, (time - start).total_seconds() if time and start else None) for analysis, time in timed]
    return sorted(placed, key=lambda clip: (clip.offset_s is None, clip.offset_s or 0))
