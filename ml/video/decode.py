"""A clip as a sequence of pictures with steadily rising times, whatever its headers claim."""

from collections.abc import Iterator
from copy import copy
from itertools import chain, islice, pairwise
from math import inf
from pathlib import Path
from typing import Self

import numpy as np
from av import VideoFrame

from ml.types import ClockJump, Gap, Timing
from ml.video.clock import Clock, longest_step_s
from ml.video.container import open_container
from ml.video.fields import deinterlaced
from ml.video.limits import LONGEST_S
from ml.video.picture import Picture, Scaler, Size
from ml.video.probe import LEAST_LOSS_S, lost_at_end_s, probe
from ml.video.reader import Decoded, Reader

UNREADABLE = "unreadable"
DAMAGED = "damaged picture"  # it is analysed all the same, but nothing can be ruled out in it
NOT_RECORDED = "no picture recorded"
TOO_LONG = "past the limit on length"


class Video:
    """Opening decodes one frame, so a file that cannot be read, or is past a limit, raises BadVideo at once.

    `fps` gives the true capture rate and overrides the file's timing. While `pictures` runs, `end_s` is where
    the latest picture ends, `gaps` lists what could not be read, and `jumps` where the file's clock was closed up.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.probed = probed = probe(path)
        self.orientation, self.photograph = probed.orientation, probed.photograph
        self.width, self.height = probed.size
        self.timing: Timing = "given" if fps else "assumed" if probed.untimed else "file"
        self.fps = fps or probed.fps
        self.claimed_s = probed.length_s and probed.length_s * probed.fps / self.fps
        self.end_s = 0.0
        self.gaps: list[Gap] = []
        self.jumps: list[ClockJump] = []
        self._bytes_read = 0

    @property
    def size(self) -> Size:
        return self.width, self.height

    def scaler(self) -> Scaler:
        return Scaler(self.orientation, self.probed.white_nits)

    def so_far(self) -> Self:
        """A copy that stays as it is while another thread reads on."""
        frozen = copy(self)
        frozen.gaps, frozen.jumps = [*self.gaps], [*self.jumps]
        return frozen

    def progress(self, t: float) -> float:
        """How far through the clip `t` is. Without a duration, this goes by how much of the file has been read."""
        if self.claimed_s and self.claimed_s >= self.end_s:
            return min(t / self.claimed_s, 1.0)
        return min(t / self.end_s * self._bytes_read / self.probed.bytes, 1.0) if self.end_s else 0.0

    def seen_until_s(self, t: float, next_s: float | None) -> float:
        """How long the picture at `t` stands for the scene: until the next one in use, or until frames are missing."""
        missing = (gap["start_s"] for gap in self.gaps[-2:] if gap["start_s"] > t and gap["end_s"] == next_s)
        return next(missing, next_s or self.end_s)

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        """With `from_s`, pictures before it are left out where that saves decoding them. The times stay the same."""
        self.end_s, self.gaps, self.jumps = 0.0, [], []
        probed, scaler, contrast = self.probed, self.scaler(), _Contrast()
        skips = from_s > 0 and self.timing == "file" and probed.stamped
        with open_container(self.path) as container:
            reader = Reader(container, probed.fps)
            frames = islice(reader.frames(probed.start_s + from_s if skips else None), 1 if self.photograph else None)
            for t, each in self._timed(deinterlaced(frames), reader):
                self._bytes_read = reader.position
                yield Picture(t, contrast.keep(each.frame), scaler, each.shape / probed.shape)

    def _timed(self, frames: Iterator[Decoded], reader: Reader) -> Iterator[tuple[float, Decoded]]:
        probed = self.probed
        clock = Clock(probed.fps, probed.start_s if probed.stamped else None)
        number, smeared = -1, False
        if probed.lost_at_start_s > LEAST_LOSS_S:
            self._add_gap(0.0, 1 / self.fps, UNREADABLE)
        for each, following in pairwise(chain(frames, [None])):
            assert each
            due_s = clock.end_s
            t = clock.time_of(each.stamp_s, following.stamp_s if following else None, each.jump, each.failures)
            if t > LONGEST_S:
                return self._add_gap(self.end_s, self.end_s + 1 / self.fps, TOO_LONG)
            missing = int((t - due_s) * probed.fps + 0.25) if number >= 0 else 0
            in_doubt = each.in_doubt or each.patched or smeared
            lost = missing > 0 and (in_doubt or missing / probed.fps > longest_step_s(probed.fps))
            number += 1 + (missing if lost else 0)
            if self.timing == "given":
                t = round(number / self.fps, 3)
            elif clock.jumped_s:
                self.jumps.append(ClockJump(t=t, by_s=round(clock.jumped_s, 3)))
            if clock.jumped_s:
                self.claimed_s = None  # such a file's duration is only its last timestamp less its first
            if lost:
                self._add_gap(self.end_s, t, UNREADABLE if in_doubt else NOT_RECORDED)
            smeared = each.patched or (not each.key and (smeared or (lost and in_doubt)))
            if smeared:
                self._add_gap(t, t + 1 / self.fps, DAMAGED)
            self.end_s = round(t + 1 / self.fps, 3)
            yield t, each
        lost_s = lost_at_end_s(self.path, probed, reader, clock.end_s if self.claimed_s else inf)
        if lost_s is not None:
            start_s = 0.0 if self.photograph else self.end_s
            self._add_gap(start_s, start_s + max(lost_s * probed.fps, 1) / self.fps, UNREADABLE)
        return None

    def _add_gap(self, start_s: float, end_s: float, cause: str) -> None:
        if self.gaps and self.gaps[-1]["cause"] == cause and self.gaps[-1]["end_s"] >= self.end_s > 0:
            start_s = self.gaps.pop()["start_s"]
        self.gaps.append(Gap(start_s=start_s, end_s=round(end_s, 3), cause=cause))


class _Contrast:
    """Thermal cameras use a sliver of their 16 bits, which a plain conversion would turn into flat grey."""

    FOLLOW = 0.05  # per frame, so that the picture does not flicker when something hot enters it

    def __init__(self) -> None:
        self._range: np.ndarray | None = None

    def keep(self, frame: VideoFrame) -> VideoFrame:
        if not frame.format.name.startswith("gray") or frame.format.components[0].bits <= 8:
            return frame
        levels = frame.to_ndarray(format="gray16le")
        seen = np.percentile(levels[::2, ::2], (0.05, 99.95))
        self._range = seen if self._range is None else self._range + self.FOLLOW * (seen - self._range)
        low, high = self._range
        stretched = np.clip((levels - low) * (255 / max(high - low, 1)), 0, 255)
        return VideoFrame.from_ndarray(stretched.astype(np.uint8), "gray")
