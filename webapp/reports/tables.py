"""The corrected result as JSON, CSV and WebVTT."""

import csv
import html
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from webapp.analyses.models import Analysis
from webapp.analyses.results import result_with
from webapp.reports.frames import corrected_frames
from webapp.reports.marks import caption_of
from webapp.review.corrected import ReviewedEvent, certainty, corrected_version

# Wherever a spreadsheet might begin a cell, for some part cells at semicolons. The last four are full-width forms.
FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
DETAILS = ("moved", "attended", "last_seen_s", "zone")
OWN = ("label", "start_s", "end_s", "status", "confidence")
NOT_ANALYSED = "not analysed"


def result_json(analysis: Analysis) -> bytes:
    corrected = corrected_version(analysis)
    frames = [frame for frame, _ in corrected_frames(analysis, corrected)]
    changed = {"events": corrected.events, "main_action": corrected.main_action, "cpr": corrected.cpr}
    result = {**result_with(analysis, frames, []), **changed, "rejected": corrected.rejected}
    return json.dumps(result, separators=(",", ":")).encode()


def events_csv(analysis: Analysis) -> bytes:
    """Gaps are rows too, so that a short table is not read as a quiet clip."""
    head = ["id", "label", "start_s", "end_s", "person", "status", *DETAILS, "review", "reviewed_by", "reviewed_at"]
    rows = [_event_row(event) for event in corrected_version(analysis).events]
    for gap in result_with(analysis, [], [])["gaps"]:
        rows.append({"label": NOT_ANALYSED, "start_s": gap["start_s"], "end_s": gap["end_s"], "status": gap["cause"]})
    head += [f"model_{key}" for key in OWN]
    return as_csv([head, *([row.get(key) for key in head] for row in sorted(rows, key=lambda row: row["start_s"]))])


def _event_row(event: ReviewedEvent) -> dict[str, Any]:
    row: dict[str, Any] = {**event, "status": certainty(event)}
    own: Any = event
    if review := event.get("review"):
        row |= {"review": review["mark"], "reviewed_by": review["by"], "reviewed_at": review["at"]}
        own = review["model"] or {}
    return row | {f"model_{key}": own.get(key) for key in OWN}


def frames_csv(analysis: Analysis) -> bytes:
    return as_csv(_frame_rows(analysis))


def _frame_rows(analysis: Analysis) -> Iterator[Sequence[Any]]:
    """A row for each person in each frame, and one for a frame in which nobody was found."""
    person_head = ["person", "label", "x1", "y1", "x2", "y2", "speed_kmh", "last_seen_s"]
    yield ["frame", "t", "action", *person_head, "events", "gap"]
    gaps = result_with(analysis, [], [])["gaps"]
    for number, (frame, events) in enumerate(corrected_frames(analysis, corrected_version(analysis)), 1):
        t = frame["t"]
        gap = next((gap["cause"] for gap in gaps if gap["start_s"] <= t < gap["end_s"]), "")
        people: list[list[Any]] = [
            [person["id"], person["label"], *person["box"], person["speed_kmh"], person.get("last_seen_s")]
            for person in frame["people"]
        ]
        for cells in people or [[None] * len(person_head)]:
            theirs = (event for event in events if event["person"] in (None, cells[0]))
            listed = "; ".join(f"{event['label']} ({certainty(event)})" for event in theirs)
            yield [number, t, frame["action"], *cells, listed, gap]


def as_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: Any) -> Any:
    """Without an apostrophe before it, a spreadsheet would run a label such as =1+1."""
    return FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell


def webvtt(analysis: Analysis) -> bytes:
    cues = [(event["start_s"], event["end_s"], caption_of(event)) for event in corrected_version(analysis).events]
    for gap in result_with(analysis, [], [])["gaps"]:
        cues.append((gap["start_s"], gap["end_s"], f"Not analysed: {gap['cause']}"))
    blocks = [
        f"{_stamp(start_s)} --> {_stamp(max(end_s, start_s + 0.001))}\n{html.escape(' '.join(text.split()), False)}\n"
        for start_s, end_s, text in sorted(cues)
    ]
    return "\n".join(["WEBVTT\n", *blocks]).encode()


def _stamp(t: float) -> str:
    seconds, milliseconds = divmod(round(t * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
