"""Chest compressions, and the figures that a coordinator wants from them."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ml.types import Cpr, RatePoint, Span

BAND_PER_MIN = 100, 120
LEAST_PAUSE_S = 2.0
RATE_STROKES = 5  # intervals in each point of the rate curve
MISSED_STROKE = 1.5  # an interval this many times the usual one holds a stroke that was not seen


def report(compressions_s: list[float], lost_s: list[float], timing_known: bool) -> Cpr | None:
    """`lost_s` are the times at which the place of the compressions went out of view, in order."""
    if len(compressions_s) < 3:
        return None
    pauses, not_observed = [], []
    runs: list[list[tuple[float, float]]] = [[]]
    for before, after in pairwise(compressions_s):
        lost = min([after, *lost_s[bisect_right(lost_s, before) :][:1]])
        if after - before < LEAST_PAUSE_S:
            runs[-1].append((after, after - before))
            continue
        runs.append([])
        paused = lost - before >= LEAST_PAUSE_S
        if paused:
            pauses.append(Span(start_s=round(before, 2), end_s=round(lost, 2)))
        if lost < after:
            not_observed.append(Span(start_s=round(lost if paused else before, 2), end_s=round(after, 2)))
    points = np.array([point for run in runs if run for point in _rates(np.array(run))]).reshape(-1, 3)
    times, intervals, rates = points.T
    observed_s = compressions_s[-1] - compressions_s[0] - _total(not_observed)
    in_band = (rates.round() >= BAND_PER_MIN[0]) & (rates.round() <= BAND_PER_MIN[1])
    return Cpr(
        rate_per_min=round(60 / float(intervals.mean())) if len(points) else None,
        compressions_s=[round(t, 2) for t in compressions_s],
        fraction=round(1 - _total(pauses) / observed_s, 2) if observed_s > 0 else None,
        pauses=pauses,
        not_observed=not_observed,
        rates=[
            RatePoint(t=round(t, 2), rate_per_min=round(rate, 1))
            for t, rate in zip(times.tolist(), rates.tolist(), strict=True)
        ],
        in_band=round(float(np.average(in_band, weights=intervals)), 2) if timing_known and len(points) else None,
    )


def _rates(run: np.ndarray) -> np.ndarray:
    """Rows of time, interval and the rate around it, from rows of time and interval."""
    run = run[run[:, 1] < MISSED_STROKE * median_filter(run[:, 1], RATE_STROKES, mode="mirror")]
    return np.asarray(np.c_[run, 60 / uniform_filter1d(run[:, 1], RATE_STROKES, mode="mirror")])


def _total(spans: list[Span]) -> float:
    return sum(span["end_s"] - span["start_s"] for span in spans)
