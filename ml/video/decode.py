"""A clip as a sequence of pictures with steadily rising times, whatever its headers claim."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av import VideoFrame
from av.container import InputContainer
from av.format import Flags
from av.video.stream import VideoStream

from ml.errors import BadVideo
from ml.types import Gap, Timing
from ml.video.container import main_stream, open_container
from ml.video.picture import Orientation, Picture, Scaler, Size

ASSUMED_FPS = 25.0
# In a transport stream a longer step is the clock being reset, not time passing.
CLOCK_JUMP_S = 10.0
# Sound often runs on a little after the picture, so a smaller shortfall against the header is not a loss.
LEAST_LOSS_S = 1.0
UNREADABLE = "unreadable"
STILL_FORMATS = ("image2", "jpeg_pipe", "png_pipe")
# A photograph is one frame that lasts a second: long enough to play, and for what it shows to be an event.
PHOTOGRAPH_FPS = 1.0


class Video:
    """Opening decodes one frame, so a file that cannot be read raises BadVideo at once.

    `fps` gives the true capture rate and overrides the file's timing. While `pictures` runs, `end_s` is where
    the latest picture ends and `gaps` lists what could not be read.
    """

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        with open_container(path) as container:
            stream = main_stream(container)
            frames = (frame for frame, _ in _decode(container, stream) if frame)
            first = next(frames, None)
            if first is None:
                raise BadVideo("The file has no picture that can be decoded. It may be damaged or encrypted.")
            self.orientation = Orientation.of(first)
            # Phones put a preview, a gain map or a short film after a photograph. More of the same is Motion JPEG.
            self.photograph = container.format.name in STILL_FORMATS and not any(_alike(first, f) for f in frames)
            pixel_shape = 1 if self.photograph else stream.sample_aspect_ratio or 1  # viewers ignore a JPEG's density
            shown = (round(first.width * pixel_shape), first.height)
            self.width, self.height = reversed(shown) if self.orientation.transposed else shown
            untimed = first.pts is None or _has_flag(container, Flags.no_timestamps)
            self.timing: Timing = "given" if fps else "assumed" if untimed else "file"
            self.start_s = 0.0 if untimed else first.time  # on the file's own clock
            file_fps = float(
                (stream.guessed_rate if untimed else stream.average_rate or stream.guessed_rate) or ASSUMED_FPS
            )
            claimed_s = None if untimed else _claimed_s(container, stream)
            if self.photograph:
                file_fps, claimed_s = PHOTOGRAPH_FPS, 1 / PHOTOGRAPH_FPS
            self.fps = fps or file_fps
            self.claimed_s = claimed_s and claimed_s * file_fps / self.fps
        self.end_s = 0.0
        self.gaps: list[Gap] = []
        self._bytes_read = 0

    @property
    def size(self) -> Size:
        return self.width, self.height

    def progress(self, t: float) -> float:
        """How far through the clip `t` is. Without a duration, this goes by how much of the file has been read."""
        if self.claimed_s and self.claimed_s >= self.end_s:
            return min(t / self.claimed_s, 1.0)
        return min(t / self.end_s * self._bytes_read / self.path.stat().st_size, 1.0) if self.end_s else 0.0

    def pictures(self) -> Iterator[Picture]:
        self.end_s, self.gaps, self._bytes_read = 0.0, [], 0
        scaler, contrast = Scaler(self.orientation), _Contrast()
        damaged = False
        with open_container(self.path) as container:
            clock = _Clock(self.fps, self.timing == "file", _has_flag(container, Flags.ts_discont))
            for frame, size in islice(_decode(container, main_stream(container)), 1 if self.photograph else None):
                self._bytes_read += size
                if frame is None:
                    damaged = True
                    continue
                t = clock.time_of(frame)
                if clock.was_reset and clock.may_reset:
                    self.claimed_s = None  # such a file's duration is only its last timestamp less its first
                if damaged and t > self.end_s + clock.step_s / 2:
                    self.gaps.append(Gap(start_s=self.end_s, end_s=t, cause=UNREADABLE))
                damaged = False
                self.end_s = round(t + clock.step_s, 3)
                yield Picture(t, contrast.keep(frame), scaler)
        if self.photograph and not _is_whole(self.path):
            self.gaps.append(Gap(start_s=0.0, end_s=self.end_s, cause=UNREADABLE))
        lost_s = (self.claimed_s or 0) - self.end_s
        if damaged or lost_s > LEAST_LOSS_S:
            self.gaps.append(
                Gap(start_s=self.end_s, end_s=round(self.end_s + max(lost_s, 1 / self.fps), 3), cause=UNREADABLE)
            )


def _decode(container: InputContainer, stream: VideoStream) -> Iterator[tuple[VideoFrame | None, int]]:
    """Each frame with the bytes read for it. None marks data that could not be decoded."""
    size = 0
    try:
        for packet in container.demux(stream):
            size += packet.size
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                yield None, 0
                continue
            for frame in frames:
                yield frame, size
                size = 0
    except av.FFmpegError:
        yield None, 0


def _is_whole(photograph: Path) -> bool:
    """Unless told to be strict, FFmpeg fills in the missing part of a JPEG and says nothing."""
    with open_container(photograph) as container:
        stream = main_stream(container)
        stream.codec_context.options = {"err_detect": "explode"}
        return next(_decode(container, stream), (None, 0))[0] is not None


def _alike(one: VideoFrame, other: VideoFrame) -> bool:
    return (one.width, one.height, one.format.name) == (other.width, other.height, other.format.name)


def _has_flag(container: InputContainer, flag: Flags) -> bool:
    return bool(container.format.flags & flag.value)  # type: ignore[operator]  # PyAV's stub mistypes the value


def _claimed_s(container: InputContainer, stream: VideoStream) -> float | None:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # Matroska keeps a track's own length, which may be shorter than the sound's, in a tag.
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        end_s = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
        return max(end_s - float((stream.start_time or 0) * (stream.time_base or 0)), 0.0)
    return container.duration / av.time_base if container.duration else None


class _Clock:
    """Seconds from the first frame, rising even where timestamps are missing, repeated or reset."""

    def __init__(self, fps: float, follow_file: bool, may_reset: bool) -> None:
        self.step_s = 1 / fps
        self._follow_file, self.may_reset = follow_file, may_reset
        self.was_reset = False
        self._t = -self.step_s
        self._origin_s: float | None = None

    def time_of(self, frame: VideoFrame) -> float:
        if not self._follow_file or frame.pts is None:
            self._t += self.step_s
            return round(self._t, 3)
        step_s = 0.0 if self._origin_s is None else frame.time - self._origin_s - self._t
        if self._origin_s is None or step_s < -CLOCK_JUMP_S / 10 or (self.may_reset and step_s > CLOCK_JUMP_S):
            self.was_reset = self._origin_s is not None
            self._origin_s = frame.time - self._t - self.step_s
        self._t = max(frame.time - self._origin_s, self._t + 0.001)
        return round(self._t, 3) + 0.0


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
