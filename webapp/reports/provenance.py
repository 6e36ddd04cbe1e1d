"""Where a clip came from, and how its findings were made."""

from webapp.incidents.origin import SOURCE_WORDS
from webapp.reports.scope import Shown
from webapp.reports.summary import Findings
from webapp.reports.wording import date_and_time, duration

TIMING = {
    "file": "timing from the file",
    "given": "frame rate given as {:g}",
    "assumed": "frame rate assumed to be {:g}",
}
SPEEDS = {"calibrated": "speeds from the camera's ground points", "estimated": "speeds estimated from body size"}


def provenance(clip: Findings, shown: Shown) -> list[tuple[str, str]]:
    analysis, original = clip.analysis, clip.analysis.clip
    recorded = original.recorded_at and _sourced(date_and_time(original.recorded_at), original.time_source)
    uploader = f" by {original.uploaded_by.username}" if shown.users and original.uploaded_by else ""
    terms = [
        ("File", original.name if shown.names else ""),
        ("SHA-256 of the original", original.sha256),
        ("Recorded", recorded or "Not known"),
        ("Place", _place(clip) if shown.location else ""),
        ("Camera", analysis.camera_name if shown.location else ""),
        ("Uploaded", date_and_time(original.uploaded_at) + uploader),
        ("Picture", f"{original.width} \N{MULTIPLICATION SIGN} {original.height}"),
        ("Model", f"{analysis.model_name}, version {analysis.model_version}"),
        ("Settings", _settings(clip)),
        ("Coverage", _coverage(clip)),
        ("Review", _review(clip)),
    ]
    return [(term, text) for term, text in terms if text]


def _sourced(text: str, source: str) -> str:
    return f"{text}. {SOURCE_WORDS[source]}." if source else text


def _place(clip: Findings) -> str:
    original = clip.analysis.clip
    known = original.latitude is not None and original.longitude is not None
    parts = [original.place, f"{original.latitude:.5f}, {original.longitude:.5f}" if known else ""]
    return _sourced(" · ".join(filter(None, parts)), original.place_source) if any(parts) else "Not known"


def _settings(clip: Findings) -> str:
    analysis, result = clip.analysis, clip.result
    timing = TIMING[result["clip"]["timing"]].format(round(analysis.fps or analysis.clip.fps, 2))
    parts: list[str | None] = [
        f"Camera type {analysis.camera_type}",
        result["view"] and f"read as {result['view']}",
        *(() if clip.is_photograph else (timing, SPEEDS.get(result["speeds"] or ""))),
        f"labels: {', '.join(analysis.labels)}" if analysis.labels else None,
    ]
    return "; ".join(filter(None, parts))


def _coverage(clip: Findings) -> str:
    length_s, missed_s, reached_s = clip.result["clip"]["duration_s"], 0.0, 0.0
    for gap in sorted(clip.result["gaps"], key=lambda gap: gap["start_s"]):  # they may overlap
        missed_s += max(gap["end_s"] - max(gap["start_s"], reached_s), 0)
        reached_s = max(reached_s, gap["end_s"])
    if not clip.result["partial"]:
        return "The one picture analysed" if clip.is_photograph else f"All {duration(length_s)} analysed"
    causes = ", ".join(sorted({gap["cause"] for gap in clip.result["gaps"]}))
    return f"Partial: {duration(length_s - missed_s)} of {duration(length_s)} analysed. The rest: {causes}."


def _review(clip: Findings) -> str:
    events = clip.corrected.events
    reviewed = sum("review" in event for event in events)
    rejected = sum(event["review"]["model"] is not None for event in clip.corrected.rejected)
    if not reviewed and not rejected:
        return "No event has been reviewed by a person"
    return f"Events reviewed by a person: {reviewed} of {len(events)} shown. Rejected and left out: {rejected}."
