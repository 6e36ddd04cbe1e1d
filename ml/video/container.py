"""Opening a file as video and as nothing else."""

import re
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ml.errors import BadVideo

# Playlists and concat lists are left out, so that an upload cannot make FFmpeg open another file or an address.
FORMATS = (
    "mov,matroska,avi,asf,flv,live_flv,mpeg,mpegts,mxf,ogg,dv,dhav,ivf,nut,yuv4mpegpipe,gif,apng,"
    "h264,hevc,vvc,mpegvideo,m4v,mjpeg,mpjpeg,obu,image2,jpeg_pipe,png_pipe"
)
MP4_SIGNATURE = slice(4, 8), b"ftyp"


def open_container(path: Path) -> InputContainer:
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file", "pattern_type": "none"}
    options["fflags"] = "+genpts+sortdts"  # an AVI is then read by its index, so that damage does not shift its times
    try:
        return av.open(f"file:{path.resolve()}", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise BadVideo(_why_unopened(path)) from None


def _why_unopened(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(8)
    except OSError as error:
        return f"The file cannot be opened: {error.strerror}."
    if not head:
        return "The file is empty."
    place, signature = MP4_SIGNATURE
    if head[place] == signature:
        return "The recording has no index, as when a camera loses power or a copy is cut short. Copy it again."
    return "The file is not a video or a JPEG or PNG photograph, or is in a format that Onscene does not read."


def main_stream(container: InputContainer) -> VideoStream:
    """The moving picture, rather than cover art or a small preview."""
    streams = [s for s in container.streams.video if s.codec_context and not s.disposition & Disposition.attached_pic]
    if not streams:
        raise BadVideo("The file has sound but no picture." if container.streams.audio else "The file has no picture.")

    longest_s = max(own_end_s(stream) or 0 for stream in streams)

    def rank(stream: VideoStream) -> tuple[bool, int]:
        end_s = own_end_s(stream)
        lasts = end_s >= longest_s / 2 if end_s else stream.codec_context.name not in ("mjpeg", "png")
        return lasts and not _is_slides(stream), stream.width * stream.height

    return max(streams, key=rank)


def _is_slides(stream: VideoStream) -> bool:
    """A cover or the chapters' pictures, which are held for the length of the clip."""
    return (
        stream.frames == 1 or (stream.average_rate or 1) < 1 or bool(stream.disposition & Disposition.timed_thumbnails)
    )


def own_end_s(stream: VideoStream) -> float | None:
    """Where the stream says that it ends, on the file's own clock."""
    clock = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    if clock and stream.container.format.name.startswith("matroska"):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    return None
