"""Cutting a clip into the windows that a trained model labels, in the same way for training and for analysis."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from typing import Any

from ml.training.design import Design, Step
from ml.video.decode import Video
from ml.video.picture import Picture, fit
from ml.vision.quality import unusable

# What is left at the end of a clip joins the last window, unless it is at least this share of one.
LEAST_TAIL = 0.5
JUDGED_PIXELS = 320 * 240  # the size for which the thresholds of `unusable` were set
ROUNDING_S = 0.002  # frame times are rounded to the millisecond


@dataclass(frozen=True)
class Moment:
    """A picture that was read, and the frames up to the next one."""

    times: list[float]
    end_s: float
    step: Step | None
    unusable: str | None  # why it has no step


@dataclass(frozen=True)
class Window:
    moments: list[Moment]
    last: bool

    @property
    def values(self) -> list[Any]:
        """Empty when nothing in the window can be judged."""
        steps = [moment.step for moment in self.moments if moment.step]
        return [] if all(step.empty for step in steps) else [step.value for step in steps]


def windows(video: Video, design: Design[Any]) -> Iterator[Window]:
    window_s = design.settings.window_s
    held: list[Moment] = []
    for moment in _moments(video, design):
        if held and moment.step and moment.step.cut:
            yield Window(held, last=False)
            held = []
        while held and moment.end_s - held[0].times[0] >= window_s * (1 + LEAST_TAIL):
            inside = sum(each.times[0] - held[0].times[0] < window_s - ROUNDING_S for each in held)
            yield Window(held[:inside], last=False)
            held = held[inside:]
        held.append(moment)
    yield Window(held, last=True)


def _moments(video: Video, design: Design[Any]) -> Iterator[Moment]:
    read = design.follow(video.size)
    width, height = fit(video.size, min(JUDGED_PIXELS, 2 * video.width * video.height), 8)
    for picture, times, next_s in _at_rate(video.pictures(), design.settings.rate):
        end_s = video.seen_until_s(picture.t, next_s)
        cause = unusable(picture.grey((max(width, 32), max(height, 32))))
        yield Moment(times, end_s, None if cause else read(picture), cause)


def _at_rate(pictures: Iterator[Picture], rate: float) -> Iterator[tuple[Picture, list[float], float | None]]:
    """The first picture of each tick, the times of that tick's frames, and the time of the next picture kept."""
    kept = next(pictures)
    first_s, times, tick = kept.t, [kept.t], 0
    for picture in pictures:
        if (now := floor((picture.t - first_s + ROUNDING_S) * rate)) > tick:
            yield kept, times, picture.t
            kept, times, tick = picture, [], now
        times.append(picture.t)
    yield kept, times, None
