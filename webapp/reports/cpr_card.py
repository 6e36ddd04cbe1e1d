"""The CPR card of a report."""

from dataclasses import dataclass

from ml import types
from webapp.analyses.templatetags.durations import clock
from webapp.reports.colours import label_colour
from webapp.reports.summary import Chip, Findings, surest
from webapp.reports.wording import duration, from_to

BAND = (100, 120)
LONG_PAUSE_S = 10
MOST_DOTS = 150


@dataclass(frozen=True)
class Figure:
    term: str
    value: str = "\N{EN DASH}"
    note: str = "not measured"


@dataclass(frozen=True)
class RateChart:
    """Places run from 0 to 100, rightwards and upwards."""

    dots: list[tuple[float, float]]
    band: tuple[float, float] | None  # its lower edge and its height
    caption: str


@dataclass(frozen=True)
class CprCard:
    status: Chip
    figures: list[Figure]
    chart: RateChart | None
    breaks: list[str]
    caution: str


def cpr_card(clip: Findings) -> CprCard | None:
    cpr = clip.corrected.cpr
    if cpr is None:
        return None
    assumed = clip.result["clip"]["timing"] == "assumed"
    status = surest("cpr", clip.corrected.events) or "possible"
    caution = (
        "The figures are the model's, for the whole clip; corrections to events do not change them. "
        "Video cannot measure compression depth, and CPR may have begun before the recording."
    )
    chip = Chip(status.capitalize(), status, label_colour("cpr"))
    return CprCard(chip, _figures(cpr, assumed), _chart(cpr["rates"], assumed), _breaks(cpr), caution)


def _figures(cpr: types.Cpr, assumed: bool) -> list[Figure]:
    def figure(term: str, value: float | None, form: str, note: str) -> Figure:
        return Figure(term) if value is None else Figure(term, format(value, form), note)

    first = cpr["compressions_s"][:1]
    return [
        figure("Rate", cpr["rate_per_min"], ".0f", "a minute, if the timing is right" if assumed else "a minute"),
        figure("Time in band", None if assumed else cpr["in_band"], ".0%", "at 100 to 120 a minute"),
        figure("Compression fraction", cpr["fraction"], ".0%", "of the time observed"),
        Figure("First compression", duration(*first), "after the clip starts")
        if first
        else Figure("First compression"),
    ]


def _breaks(cpr: types.Cpr) -> list[str]:
    def in_words(span: types.Span, name: str) -> str:
        length_s = span["end_s"] - span["start_s"]
        over = f" · over {LONG_PAUSE_S} s" if name == "Pause" and length_s > LONG_PAUSE_S else ""
        return f"{name} {from_to(span)} · {duration(length_s)}{over}"

    named = [(span, "Pause") for span in cpr["pauses"]] + [(span, "Not observed") for span in cpr["not_observed"]]
    none = (
        "None between the first compression seen and the last."
        if cpr["compressions_s"]
        else "No compressions were counted."
    )
    return [in_words(*entry) for entry in sorted(named, key=lambda entry: entry[0]["start_s"])] or [none]


def _chart(points: list[types.RatePoint], assumed: bool) -> RateChart | None:
    if len(points) < 2:
        return None
    rates = [point["rate_per_min"] for point in points]
    low, high = min(90, *rates) - 10, max(130, *rates) + 10
    start_s, end_s = points[0]["t"], points[-1]["t"]

    def height(rate: float) -> float:
        return round(100 * (rate - low) / (high - low), 1)

    dots = [
        (round(2 + 96 * (point["t"] - start_s) / max(end_s - start_s, 0.001), 1), height(point["rate_per_min"]))
        for point in points[:: len(points) // MOST_DOTS + 1]
    ]
    caption = (
        f"Rate from {clock(start_s)} to {clock(end_s)}: lowest {min(rates):.0f}, highest {max(rates):.0f} a minute."
    )
    return RateChart(dots, None if assumed else (height(BAND[0]), height(low + BAND[1] - BAND[0])), caption)
