"""A report as a PDF."""

from dataclasses import asdict

from django.template.loader import render_to_string

from ml.typesetting import typeset
from webapp.reports.key_frames import draw_key_frame
from webapp.reports.report import build_report
from webapp.reports.scope import Scope


def report_as_pdf(scope: Scope) -> bytes:
    report = build_report(scope)
    images = {
        f"{part.analysis_id}-{frame.at_ms}.jpg": jpeg
        for placed, part in zip(scope.clips, report.parts, strict=True)
        for frame in part.key_frames
        if (jpeg := draw_key_frame(placed.analysis, frame.at_ms, scope.shown.blur))
    }
    # The template is given no context: users' text must not become Typst source.
    return typeset(render_to_string("reports/report.typ"), {**asdict(report), "images": list(images)}, "pdf", images)
