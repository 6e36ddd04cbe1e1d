"""From a file's timestamps to seconds that start at 0 and rise with every frame."""

from collections.abc import Sequence

import numpy as np

# A step of more than this, and of many frames, is not a picture that was held: the clock jumped or frames are missing.
CLOCK_JUMP_S, CLOCK_JUMP_FRAMES = 10.0, 20
# Timestamps that are rounded, or are taken as frames arrive over a network, can run back by a frame or two.
JITTER_FRAMES = 2.5
REORDERED_FRAMES = 4  # at each end of a run of packets, some neighbours in time lie outside the run


def longest_step_s(fps: float) -> float:
    return max(CLOCK_JUMP_S, CLOCK_JUMP_FRAMES / fps)


def measured_fps(stamps_s: Sequence[float]) -> float | None:
    """Of a run of packets, not counting jumps. It is infinite if their clock stands still, and None if they are few."""
    steps_s = np.diff(np.sort(stamps_s)[REORDERED_FRAMES:-REORDERED_FRAMES])
    if len(steps_s) < REORDERED_FRAMES:
        return None
    mean_s = steps_s[steps_s <= max(CLOCK_JUMP_S, CLOCK_JUMP_FRAMES * np.median(steps_s))].mean()
    return float(1 / mean_s) if mean_s else float("inf")


class Clock:
    """`origin_s` is the first frame's timestamp. Without one, frames are counted. Times are whole milliseconds."""

    def __init__(self, fps: float, origin_s: float | None) -> None:
        self.step_s = 1 / fps
        self.jumped_s = 0.0  # how far the file's clock jumped at the latest frame, which is closed up
        self._origin_s = origin_s
        self._stamp_s: float | None = None
        self._t, self._ms = -self.step_s, -1

    @property
    def end_s(self) -> float:
        """Where the latest frame ends."""
        return self._t + self.step_s

    def time_of(self, stamp_s: float | None, next_s: float | None = None, jump: bool = False, lost: int = 0) -> float:
        """`jump` says that a long step forward is the clock being set. `lost` frames came before this one."""
        self.jumped_s = 0.0
        if self._origin_s is None or stamp_s is None or stamp_s == self._stamp_s or self._is_stray(stamp_s, next_s):
            self._t += self.step_s * (1 + lost)
        else:
            step_s = 0.0 if self._stamp_s is None else stamp_s - self._stamp_s
            if step_s < -JITTER_FRAMES * self.step_s or (jump and step_s > longest_step_s(1 / self.step_s)):
                self.jumped_s = stamp_s - self._origin_s - self.end_s
                self._origin_s += self.jumped_s
            self._t, self._stamp_s = max(stamp_s - self._origin_s, self._t + 0.001, 0.0), stamp_s
        self._ms = max(round(round(self._t, 3) * 1000), self._ms + 1)
        return self._ms / 1000

    def _is_stray(self, stamp_s: float, next_s: float | None) -> bool:
        """One wrong timestamp, between two that follow each other."""
        if self._stamp_s is None or next_s is None or not 0 < next_s - self._stamp_s <= CLOCK_JUMP_S:
            return False
        slack_s = JITTER_FRAMES * self.step_s
        return not self._stamp_s - slack_s <= stamp_s <= next_s + slack_s
