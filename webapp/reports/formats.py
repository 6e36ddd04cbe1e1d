"""The files that an analysis downloads as."""

from collections.abc import Callable
from dataclasses import dataclass

from webapp.analyses.models import Analysis
from webapp.reports import labelling, tables


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    content_type: str
    write: Callable[[Analysis], bytes]


CSV, ZIP = "text/csv; charset=utf-8", "application/zip"
FORMATS = {
    "result.json": Format("Result, JSON", "Every frame and event.", "application/json", tables.result_json),
    "events.csv": Format("Events, CSV", "A row for each event and each gap.", CSV, tables.events_csv),
    "frames.csv": Format("Frames, CSV", "A row for each person in each frame.", CSV, tables.frames_csv),
    "events.vtt": Format("Captions, WebVTT", "Events as subtitles.", "text/vtt; charset=utf-8", tables.webvtt),
    "mot.zip": Format("Tracks, MOT", "Boxes, for a labelling tool.", ZIP, labelling.mot_archive),
    "ava.zip": Format("Actions, AVA", "Each person's labels, once a second.", ZIP, labelling.ava_archive),
}
