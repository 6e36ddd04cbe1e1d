"""Cutting the samples into short windows, none of which spans a cut."""

from dataclasses import dataclass

import numpy as np

from ml.video.picture import Image, resized
from ml.vision import boxes
from ml.vision.embeddings import SIDE, WINDOW_FRAMES
from ml.vision.motion import Sample
from ml.vision.runtime import Array

WINDOW_S = 2.0
SHORTEST_S = 0.5  # the scraps between cuts in quick succession are not worth a network's time
SHORTEST_END_S = 1.0  # nor is the last of a shot that has been judged already
UNCHANGED_LEVELS = 12
UNCHANGED_SHARE = 0.002


@dataclass(frozen=True)
class Window:
    start_s: float
    end_s: float
    samples: list[Sample]

    @property
    def middle(self) -> Sample:
        return self.samples[len(self.samples) // 2]

    def still(self, region: Array | None) -> list[Image]:
        return [_framed(self.middle, region)]

    def frames(self, region: Array | None) -> list[Image]:
        picks = np.linspace(0, len(self.samples) - 1, WINDOW_FRAMES).round().astype(int)
        return [_framed(self.samples[pick], region) for pick in picks]

    def repeats(self, earlier: "Window", but_for: float = UNCHANGED_SHARE) -> bool:
        """Whether the picture is that of an earlier window, `but_for` a share of it."""
        change = np.abs(self.middle.grey.astype(np.int16) - earlier.middle.grey)
        return bool(np.mean(change > UNCHANGED_LEVELS) < but_for)


def _framed(sample: Sample, region: Array | None) -> Image:
    if region is None:
        return sample.picture.rgb((SIDE, SIDE))
    return resized(boxes.patch(sample.rgb, region), (SIDE, SIDE))


class Windows:
    def __init__(self) -> None:
        self._samples: list[Sample] = []
        self._end_s, self._shortest_s = 0.0, SHORTEST_S

    def before(self, sample: Sample) -> Window | None:
        """The window that ends where this sample begins, if one does."""
        full = self._samples and sample.t - self._samples[0].t >= WINDOW_S - 0.01
        ends = sample.motion.cut or sample.unusable
        if not full and not ends:
            return None
        window = self._close(self._shortest_s)
        self._shortest_s = SHORTEST_S if ends else SHORTEST_END_S
        return window

    def add(self, sample: Sample) -> Window | None:
        """The clip's last window, if this is its last sample."""
        if not sample.unusable:
            if not self._samples or sample.t - self._samples[-1].t >= WINDOW_S / WINDOW_FRAMES * 0.95:
                self._samples.append(sample)
            self._end_s = sample.end_s
        return self._close(0) if sample.last else None

    def _close(self, shortest_s: float) -> Window | None:
        samples, self._samples = self._samples, []
        return (
            Window(samples[0].t, self._end_s, samples) if samples and self._end_s - samples[0].t >= shortest_s else None
        )
