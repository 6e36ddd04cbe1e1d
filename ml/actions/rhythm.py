"""Finding a steady up-and-down movement in the flow, and timing each stroke of it."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.vision.camera_motion import moved
from ml.vision.motion import Motion
from ml.vision.runtime import Array

GRID, CELL = 12, 6  # cells along a side of the picture, and flow vectors along a side of a cell
RATE_HZ = 30
# 42 to 198 a minute: compressions that are far too slow or too fast are still compressions.
FREQUENCIES_HZ = np.arange(0.7, 3.31, 0.05)
WINDOWS_S = 2.4, 4.2
LEAST_CYCLES = 2.7
LEAST_SPEED = 1.2  # flow pixels a second
PURITY_TO_START, PURITY_TO_GO_ON = 0.74, 0.5  # share of the movement that is at one frequency
MOST_UNEVEN = 0.25
SIDEWAYS_WEIGHT = 0.4  # from above, a stroke can point anywhere, but an upright camera is far more usual


@dataclass(frozen=True)
class Rhythm:
    strokes_s: list[float]  # the bottom of each
    period_s: float
    place: Array  # in working pixels
    purity: float


class RhythmMeter:
    def __init__(self) -> None:
        self._times: deque[float] = deque()
        self._speeds: deque[Array] = deque()
        self._sinking: deque[float] = deque()  # the whole picture's speed downwards, camera and all
        self._cell = np.ones(2)
        self._cut_s = 0.0
        self._last: Rhythm | None = None
        self._weights = np.zeros(2 * GRID * GRID)

    def see(self, motion: Motion) -> None:
        while self._times and motion.t - self._times[0] > WINDOWS_S[-1]:
            self._times.popleft()
            self._speeds.popleft()
            self._sinking.popleft()
        if motion.cut:
            self._cut_s = motion.t
            return
        self._times.append(motion.t - motion.step_s / 2)
        # Averaging is far quicker by a whole factor, and the flow is too smooth to lose anything on the way there.
        cells = cv2.resize(cv2.resize(motion.flow, (CELL * GRID,) * 2), (GRID, GRID), interpolation=cv2.INTER_AREA)
        self._speeds.append(cells.ravel() / motion.step_s)
        self._cell = np.array(motion.flow.shape[1::-1]) / motion.scale / GRID
        middle = self._cell * GRID / 2
        camera = (moved(middle, motion.camera) - middle)[1] * motion.scale[1] / motion.step_s
        self._sinking.append(self._speeds[-1][1::2].mean() + camera)

    def measure(self, ending: bool) -> Rhythm | None:
        """The rhythm of the last few seconds.

        The short window follows changes and the long one holds slow strokes. A window that reaches back over a cut
        blurs the strokes beside it, so it is kept for a shot that is `ending` before it could be measured alone.
        """
        times, speeds, sinking = np.array(self._times), np.array(self._speeds), np.array(self._sinking)
        now_s = times.max(initial=0)
        starts = [max(now_s - window_s, self._cut_s) for window_s in WINDOWS_S] + [now_s - WINDOWS_S[0]] * ending
        going = self._last if self._last and now_s - self._last.strokes_s[-1] < WINDOWS_S[0] + 1 else None
        for start_s in dict.fromkeys(starts):
            recent = times >= start_s
            if recent.sum() >= 12 and (
                rhythm := self._in_window(times[recent], speeds[recent], sinking[recent], going, ending)
            ):
                self._last = rhythm
                return rhythm
        return None

    def _in_window(
        self, times: Array, speeds: Array, sinking: Array, going: Rhythm | None, ending: bool
    ) -> Rhythm | None:
        speeds = speeds - speeds.mean(0)
        span_s = times[-1] - times[0]
        fastest_hz = len(times) / span_s / 3
        frequencies = FREQUENCIES_HZ[(span_s * FREQUENCIES_HZ >= LEAST_CYCLES) & (fastest_hz >= FREQUENCIES_HZ)]
        if going:
            # A sharp stroke has strong overtones, and nobody doubles their rate from one stroke to the next.
            frequencies = frequencies[np.abs(np.log(frequencies * going.period_s)) < 0.45]
        if not len(frequencies):
            return None
        amplitudes = np.abs(np.exp(-2j * np.pi * np.outer(frequencies, times)) @ speeds) * 2 / len(times)
        amplitude = amplitudes.max(0)
        purity = amplitude**2 / 2 / (speeds.var(0) + 1e-9)
        merit = np.sqrt(amplitude) * purity**2 * np.tile((SIDEWAYS_WEIGHT, 1), GRID * GRID)
        best = int((merit * (amplitude > LEAST_SPEED)).argmax())
        if amplitude[best] <= LEAST_SPEED or purity[best] < (PURITY_TO_GO_ON if going else PURITY_TO_START):
            return None
        agreement = speeds[:, best] @ speeds / (np.linalg.norm(speeds[:, best]) * np.linalg.norm(speeds, axis=0) + 1e-9)
        weights = np.where(np.abs(agreement) > 0.7, agreement * amplitude, 0)
        # Hands that fill the picture pass for the camera, which leaves the floor bobbing the opposite way. So the
        # sense of a stroke comes from the uncancelled flow or, where that is no guide, from the window before.
        sense = _likeness(speeds @ weights, sinking - sinking.mean()) + 0.5 * _likeness(weights, self._weights)
        self._weights = weights = weights * np.sign(sense or 1)
        period_s = 1 / frequencies[amplitudes[:, best].argmax()]
        strokes = _strokes(times, speeds @ weights, period_s, ending)
        if len(strokes) < 3:
            return None
        row, column = divmod(best // 2, GRID)
        return Rhythm(
            strokes, period_s, np.array([column + 0.5, row + 0.5]) * self._cell, min(float(purity[best]), 1.0)
        )


def _likeness(a: Array, b: Array) -> float:
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-9))


def _strokes(times: Array, speed: Array, period_s: float, ending: bool) -> list[float]:
    """The longest even run of times at which a full movement down turns into one up."""
    even = np.arange(times[0], times[-1], 1 / RATE_HZ)
    speed = np.interp(even, times, speed)
    speed = gaussian_filter1d(speed, period_s * RATE_HZ / 10) - gaussian_filter1d(speed, period_s * RATE_HZ / 1.5)
    reach, least = round(period_s * RATE_HZ / 2), 0.3 * np.percentile(np.abs(speed), 90)
    runs: list[list[float]] = [[]]
    for i in np.flatnonzero((speed[:-1] > 0) & (speed[1:] <= 0)):
        down, up = speed[max(i - reach, 0) : i + 1].max(), -speed[i + 1 : i + reach + 1].min()
        if (down > least or i < reach / 2) and up > least:
            t = float(even[i] + speed[i] / (speed[i] - speed[i + 1]) / RATE_HZ)
            if runs[-1] and abs((t - runs[-1][-1]) / period_s - 1) > MOST_UNEVEN:
                runs.append([])
            runs[-1].append(t)
    strokes = max(runs, key=len)
    # A shot that ends on the way down has shown one more stroke, if one was due.
    if ending and strokes and speed[-1] > least and abs((times[-1] - strokes[-1]) / period_s - 1) < MOST_UNEVEN:
        strokes.append(float(times[-1]))
    return strokes
