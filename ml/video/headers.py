"""What a file claims about itself, and which of it to believe."""

import os
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from ml.video.container import own_end_s

ASSUMED_FPS = 25.0
# Where the rate varies, a clip's first frames may be slower than the rest by this much, or a little faster.
BELIEVABLE_FPS = (1 / 1.5, 4.0)
TRANSPORT_PACKET_BYTES = (188, 192, 204)


def frame_rate(stream: VideoStream, measured: float | None, untimed: bool) -> float:
    """The header's rate, unless the timestamps contradict it."""
    claimed = float((stream.guessed_rate if untimed else stream.average_rate or stream.guessed_rate) or ASSUMED_FPS)
    if untimed:
        return claimed if 1 <= claimed <= 240 else ASSUMED_FPS  # FFmpeg may have guessed from the clock's tick
    return claimed if measured is None or BELIEVABLE_FPS[0] <= claimed / measured <= BELIEVABLE_FPS[1] else measured


def claimed_end_s(container: InputContainer, stream: VideoStream) -> float | None:
    """On the file's own clock. Where the picture has no length of its own, this may be the end of the sound."""
    if own := own_end_s(stream):
        return own
    return ((container.start_time or 0) + container.duration) / av.time_base if container.duration else None


def is_cut_short(path: Path, format_name: str) -> bool | None:
    """Whether the file has fewer bytes than its structure calls for. None if its format does not say."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        match format_name.split(",")[0]:
            case "mov":
                return _boxes_overrun(file, size)
            case "avi":
                return _chunks_overrun(file, size)
            case "matroska":
                return _segment_overruns(file, size)
            case "mpegts":
                return all(size % packet for packet in TRANSPORT_PACKET_BYTES) or None
    return None


def _boxes_overrun(file: BinaryIO, size: int) -> bool | None:
    place = 0
    while len(head := file.read(16)) >= 8:
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if length < 8:
            return None  # it runs to the end of the file, wherever that is
        if (place := place + length) > size:
            return head[4:8] in (b"mdat", b"moof", b"moov") or None  # cameras put data of their own after the boxes
        file.seek(place)
    return False


def _chunks_overrun(file: BinaryIO, size: int) -> bool | None:
    place = 0
    while (head := file.read(8)).startswith(b"RIFF"):
        length = int.from_bytes(head[4:], "little")
        if length in (0, 0xFFFFFFFF):
            return None
        if place + 8 + length > size:
            return True
        place = file.seek(place + 8 + length + length % 2)
    return False


def _segment_overruns(file: BinaryIO, size: int) -> bool | None:
    """The file is a header and a segment, each an id of 4 bytes, a length and the content."""
    for _ in range(2):
        head = file.read(5)
        if len(head) < 5 or not head[4]:
            return None
        width = 9 - head[4].bit_length()
        unknown = (1 << 7 * width) - 1  # as a browser writes it while recording
        length = int.from_bytes(head[4:] + file.read(width - 1)) & unknown
        if length == unknown:
            return None
        if file.tell() + length > size:
            return True
        file.seek(length, os.SEEK_CUR)
    return False
