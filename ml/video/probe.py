"""What a file is, from its headers checked against its first frames, and whether all of it could be read."""

from dataclasses import dataclass
from itertools import islice, pairwise
from math import inf, isclose
from pathlib import Path

from av.container import InputContainer
from av.format import Flags

from ml.errors import BadVideo
from ml.video import limits
from ml.video.clock import longest_step_s, measured_fps
from ml.video.container import main_stream, open_container
from ml.video.fields import layout_of
from ml.video.headers import claimed_end_s, frame_rate, is_cut_short
from ml.video.picture import Orientation, Size, white_nits
from ml.video.reader import Reader, stamp_of

STILL_FORMATS = ("image2", "jpeg_pipe", "png_pipe")
# A photograph is one frame that lasts a second: long enough to play, and for what it shows to be an event.
PHOTOGRAPH_FPS = 1.0
MEASURED_PACKETS, ORDERED_FRAMES = 64, 12
# Lengths in headers are rough, so a smaller shortfall against one is not a loss by itself.
LEAST_LOSS_S = 1.0
# An index follows the last packet. More than this is something that could not be read.
UNREAD_SHARE, UNREAD_BYTES = 0.1, 4096


@dataclass(frozen=True)
class Probed:
    format: str
    bytes: int
    size: Size  # as displayed
    shape: float  # of the first frame, as the reader gives it
    orientation: Orientation
    white_nits: float
    interlaced: bool
    photograph: bool
    fps: float
    untimed: bool  # the rate is a guess
    stamped: bool  # each frame's timestamp says when it is shown
    start_s: float  # of the first frame, on the file's own clock
    length_s: float | None  # as claimed
    lost_at_start_s: float


def probe(path: Path) -> Probed:
    with open_container(path) as container:
        reader, still = Reader(container), container.format.name in STILL_FORMATS
        stream = reader.stream
        limits.check_size(stream.width, stream.height, still)
        frames = reader.frames()
        first = next(frames, None)
        if first is None:
            raise BadVideo("The file has no picture that can be decoded. It may be damaged or encrypted.")
        frame, orientation = first.frame, Orientation.of(first.frame)
        # Phones put a preview, a gain map or a short film after a photograph. More of the same is Motion JPEG.
        photograph = still and not any(layout_of(each.frame) == layout_of(frame) for each in frames)
        pixel_shape = 1 if photograph else stream.sample_aspect_ratio or 1  # viewers ignore a JPEG's density
        width, height = max(round(frame.width * pixel_shape), 1), frame.height
        limits.check_size(width, height, photograph)

        stamps_s = [s for packet in islice(reader.packets(), MEASURED_PACKETS) if (s := stamp_of(packet)) is not None]
        measured = measured_fps(stamps_s)
        unstamped = first.stamp_s is None or measured == inf or _has_flag(container, Flags.no_timestamps)
        untimed = not photograph and (still or unstamped)
        fps = PHOTOGRAPH_FPS if photograph else frame_rate(stream, measured, untimed)
        limits.check_rate(fps)
        start_s = 0.0 if untimed else first.stamp_s or 0.0
        end_s = 1 / fps if photograph else None if untimed else claimed_end_s(container, stream)
        begins_s = start_s if untimed or stream.start_time is None else stream.start_time * (stream.time_base or 0)
        reorders = bool(stream.codec_context.has_b_frames)
        format_name = container.format.name
    length_s = end_s - start_s if end_s and end_s > start_s else None
    if length_s and length_s > limits.LONGEST_S:
        length_s = _counted_length_s(path, fps)
    in_stored_order = format_name == "avi" or stamps_s == sorted(stamps_s)
    shuffled = not untimed and reorders and in_stored_order and _stamps_are_shuffled(path)
    return Probed(
        format=format_name,
        bytes=path.stat().st_size,
        size=(height, width) if orientation.transposed else (width, height),
        shape=first.shape,
        orientation=orientation,
        white_nits=white_nits(frame),
        interlaced=frame.interlaced_frame,
        photograph=photograph,
        fps=measured if shuffled and measured and not isclose(measured, fps, rel_tol=0.1) else fps,
        untimed=untimed,
        stamped=not untimed and not shuffled,
        start_s=start_s,
        length_s=length_s,
        lost_at_start_s=start_s - begins_s,
    )


def check_beginning(path: Path) -> None:
    """Raise OverLimit if the first bytes of a file already show that its picture is too large."""
    try:
        with open_container(path) as container:
            stream = main_stream(container)
            size, still = (stream.width, stream.height), container.format.name in STILL_FORMATS
    except BadVideo:
        return  # many files have their index at the end
    limits.check_size(*size, still)


def _has_flag(container: InputContainer, flag: Flags) -> bool:
    return bool(container.format.flags & flag.value)  # type: ignore[operator]  # PyAV's stub mistypes the value


def _counted_length_s(path: Path, fps: float) -> float:
    """A clip is refused for the length that it has, not for what a wrong header or a jump of its clock claims."""
    length_s = 0.0
    with open_container(path) as container:
        stamps_s = (s for packet in Reader(container).packets() if (s := stamp_of(packet)) is not None)
        for before_s, after_s in pairwise(stamps_s):
            length_s += after_s - before_s if abs(after_s - before_s) <= longest_step_s(fps) else 0
            limits.check_length(length_s)
    return length_s + 1 / fps


def _stamps_are_shuffled(path: Path) -> bool:
    """AVI, and a raw stream that was wrapped later, stamp frames in the order of decoding and not of showing."""
    with open_container(path) as container:
        stamps_s = [each.stamp_s or 0.0 for each in islice(Reader(container).frames(), ORDERED_FRAMES)]
    return stamps_s != sorted(stamps_s)


def lost_at_end_s(path: Path, probed: Probed, reader: Reader, read_s: float) -> float | None:
    """Once `reader` has ended after `read_s`: None if that was everything, or else how much more there should be.

    A header that claims more than a whole and undamaged file holds is only wrong.
    """
    if probed.photograph:
        return None if _is_whole(path) else 0.0
    short_s = max((probed.length_s or 0) - read_s, 0.0)
    cut = is_cut_short(path, probed.format)
    unread = probed.bytes - reader.position > max(UNREAD_SHARE * probed.bytes, UNREAD_BYTES)
    sound_explains = reader.sound_end_s - probed.start_s > (probed.length_s or 0) - LEAST_LOSS_S
    all_listed = 0 < reader.stream.frames <= reader.packet_count
    signs = (
        not all_listed and (cut or (unread and (cut is None or reader.broke_off))),
        unread and probed.format == "avi" and cut is not False,  # its index was last written long before its end
        reader.in_doubt and short_s * probed.fps > 1.5,
        short_s > LEAST_LOSS_S and not sound_explains and (cut is None or (unread and "mp4" not in probed.format)),
    )
    return short_s if any(signs) else None


def _is_whole(photograph: Path) -> bool:
    """Unless told to be strict, FFmpeg fills in the missing part of a JPEG and says nothing."""
    with open_container(photograph) as container:
        reader = Reader(container)
        reader.stream.codec_context.options = {"err_detect": "explode"}
        first = next(reader.frames(), None)
        return first is not None and reader.packet_count == 1
