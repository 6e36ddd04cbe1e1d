"""Times and events in words, as the result page has them."""

from datetime import UTC, datetime

from ml import types
from webapp.analyses.labels import event_name
from webapp.analyses.templatetags.durations import clock
from webapp.reports.scope import Shown
from webapp.review.corrected import ReviewedEvent

EDGE_S = 0.5  # an event this near the start or end of what was analysed may go on beyond it


def from_to(span: types.Span | types.Event) -> str:
    return f"{clock(span['start_s'])}\N{EN DASH}{clock(span['end_s'])}"


def duration(seconds: float) -> str:
    if seconds < 20:
        return f"{round(seconds, 1):g} s"
    whole = round(seconds)
    return f"{whole} s" if whole < 90 else f"{whole // 60} min {whole % 60} s"


def date_and_time(at: datetime) -> str:
    at = at.astimezone(UTC)
    return f"{at.day} {at:%b %Y, %H:%M:%S} UTC"


def gap_in_words(gap: types.Gap) -> str:
    return f"{from_to(gap) if gap['end_s'] > gap['start_s'] else 'From ' + clock(gap['start_s'])} {gap['cause']}"


def details_of(event: ReviewedEvent, analysed_s: float | None, shown: Shown) -> str:
    """`analysed_s` is None for a photograph."""
    lost_s = event.get("last_seen_s")
    length = duration(max(min(event["end_s"], lost_s or event["end_s"]) - event["start_s"], 0))
    parts = [] if event["person"] is None else [f"Person #{event['person']}"]
    if analysed_s is None:
        parts.append("Seen in one picture")
    elif event["label"] == "lying":
        cut_off = lost_s is not None or event["start_s"] < EDGE_S or event["end_s"] > analysed_s - EDGE_S
        parts.append(f"Down for {'at least ' if cut_off else ''}{length}")
    else:
        parts.append(f"For {length}")
    if "moved" in event and analysed_s is not None:
        parts.append("moved while down" if event["moved"] else "not seen to move")
    if "attended" in event:
        parts.append("somebody beside them" if event["attended"] else "nobody seen beside them")
    if lost_s is not None:
        parts.append(f"last seen at {clock(lost_s)}; not seen to get up")
    if "zone" in event and shown.location:
        parts.append(event["zone"])
    return " · ".join(parts)


def review_of(event: ReviewedEvent, shown: Shown) -> str:
    """Who did what to the event, and the model's own version where that differs."""
    if "review" not in event:
        return ""
    review, own = event["review"], event["review"]["model"]
    who = review["by"] if shown.users else "a person"
    text = f"{review['mark'].capitalize()} by {who}, {date_and_time(datetime.fromisoformat(review['at']))}."
    if own and (own["label"], own["start_s"], own["end_s"]) != (event["label"], event["start_s"], event["end_s"]):
        text += f" The model had: {event_name(own['label'])}, {from_to(own)}, {own['status']}."
    return text
