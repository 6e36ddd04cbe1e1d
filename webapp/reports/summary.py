"""A report's summary. It keeps confirmed, likely, possible, nothing found and not analysed apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ml import types
from webapp.analyses.labels import EVENT_NAMES, event_name, urgency
from webapp.analyses.models import Analysis
from webapp.analyses.results import result_with
from webapp.incidents.clock import Placed
from webapp.reports.colours import label_colour
from webapp.reports.wording import gap_in_words
from webapp.review.corrected import Corrected, ReviewedEvent, certainty

CERTAINTIES = {"confirmed": "Confirmed by a person", "likely": "Likely", "possible": "Possible"}
POSTURES = ("standing", "walking", "sitting", "kneeling")  # these make no events
GAPS_LISTED = 6


@dataclass(frozen=True)
class Findings:
    """One clip of a report, with all that has been read for it."""

    number: int
    analysis: Analysis
    offset_s: float | None
    result: types.Result  # without frames and events
    corrected: Corrected

    @classmethod
    def of(cls, number: int, placed: Placed, corrected: Corrected) -> "Findings":
        return cls(number, placed.analysis, placed.offset_s, result_with(placed.analysis, [], []), corrected)

    @property
    def is_photograph(self) -> bool:
        """It has one frame, and so nothing can be said of time or movement."""
        frames = self.result["clip"]["duration_s"] * (self.analysis.fps or self.analysis.clip.fps)
        return round(frames) == 1 and not self.analysis.job.active


@dataclass(frozen=True)
class Chip:
    text: str
    kind: str  # a certainty, or "gap"
    colour: str = label_colour("unknown")


@dataclass(frozen=True)
class Row:
    term: str
    chips: list[Chip] = field(default_factory=list)
    text: str = ""


@dataclass(frozen=True)
class Summary:
    title: str
    headline: str
    rows: list[Row]


def by_importance(event: ReviewedEvent) -> tuple[bool, int, float]:
    """Weak hints must not push a casualty off a short list."""
    return certainty(event) == "possible", urgency(event["label"]), event["start_s"]


def surest(label: str, events: Iterable[ReviewedEvent]) -> str | None:
    found = {certainty(event) for event in events if event["label"] == label}
    return next((kind for kind in CERTAINTIES if kind in found), None)


def summary_of_clip(clip: Findings) -> Summary:
    analysis, corrected = clip.analysis, clip.corrected
    found = {event["label"] for event in corrected.events}
    ruled_out = [event["review"]["model"] for event in corrected.events + corrected.rejected if "review" in event]
    overruled = {own["label"] for own in ruled_out if own} - found
    sought = {label for label in clip.result["looked_for"] if label not in POSTURES or not clip.result["speeds"]}
    unseen = sought - found - overruled if analysis.summary["analysed_s"] else set()
    skipped = _listed(set(EVENT_NAMES) - sought - found) if sought else ""
    gaps = [gap_in_words(gap) for gap in clip.result["gaps"]]
    if len(gaps) > GAPS_LISTED:
        gaps[GAPS_LISTED:] = [f"and {len(gaps) - GAPS_LISTED} more on the timeline"]
    rows = [
        Row("Ruled out by a person", text=_listed(overruled)),
        Row("Nothing so far" if analysis.job.active else "Nothing found", text=_listed(unseen)),
        Row("Not analysed", [Chip(gap, "gap") for gap in gaps], skipped and f"Not looked for: {skipped}"),
    ]
    return _summary([clip], rows, numbered=False)


def summary_of_incident(clips: Sequence[Findings]) -> Summary:
    def shortfall(clip: Findings) -> str:
        if not clip.analysis.summary["analysed_s"]:
            return "all of it"
        return "part of it" if clip.result["partial"] else "" if clip.result["speeds"] else "people not looked for"

    gaps = [Chip(f"Clip {clip.number}: {shortfall(clip)}", "gap") for clip in clips if shortfall(clip)]
    return _summary(clips, [Row("Not analysed", gaps)], numbered=True)


def _summary(clips: Sequence[Findings], more: list[Row], numbered: bool) -> Summary:
    rows = [Row(term, _chips(clips, kind, numbered)) for kind, term in CERTAINTIES.items()] + more
    analysed = any(clip.analysis.summary["analysed_s"] for clip in clips)
    partial = analysed and any(clip.result["partial"] for clip in clips)
    return Summary(
        "Main action, in the part analysed" if partial else "Main action",
        _headline(clips) or ("None identified" if analysed else "Not analysed"),
        [row for row in rows if row.chips or row.text],
    )


def _headline(clips: Sequence[Findings]) -> str | None:
    """The largest words on the page must not say "none" above a possible casualty."""
    events = [event for clip in clips for event in clip.corrected.events]
    labels = [clip.corrected.main_action for clip in clips if clip.corrected.main_action]
    labels = labels or [event["label"] for event in events]
    label = min(labels, key=lambda label: (surest(label, events) == "possible", urgency(label)), default=None)
    return label and f"{'Possible: ' if surest(label, events) == 'possible' else ''}{event_name(label)}"


def _chips(clips: Sequence[Findings], kind: str, numbered: bool) -> list[Chip]:
    seen_in: dict[str, list[str]] = {}
    for clip in clips:
        for label in {event["label"] for event in clip.corrected.events if certainty(event) == kind}:
            seen_in.setdefault(label, []).append(str(clip.number))
    return [
        Chip(
            event_name(label) + (f" · clip {', '.join(seen_in[label])}" if numbered else ""), kind, label_colour(label)
        )
        for label in _by_urgency(seen_in)
    ]


def _by_urgency(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=lambda label: (urgency(label), label))


def _listed(labels: Iterable[str]) -> str:
    return ", ".join(map(event_name, _by_urgency(labels)))
