"""A copy of a clip that any browser plays, whose currentTime is the result's `t`.

The copy is an MP4 of H.264 and AAC, with none of the original's tags: they may hold the place of recording.
"""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av import Packet, VideoFrame
from av.container import InputContainer, OutputContainer
from av.video.stream import VideoStream

from ml.video import h264
from ml.video.clock import CLOCK_JUMP_S
from ml.video.container import main_stream, open_container
from ml.video.decode import Video
from ml.video.headers import is_cut_short
from ml.video.picture import Image, fit
from ml.video.reader import Reader
from ml.video.sound import sound_packets

MOST_PIXELS = 1280 * 720
MILLISECOND = Fraction(1, 1000)
KEYFRAME_EVERY_S = 2  # a seek decodes from the keyframe before it
BT601, LIMITED_RANGE = 6, 1  # what OpenCV makes of RGB; untagged, a browser would guess otherwise
PLAIN_PROFILES = ("Constrained Baseline", "Baseline", "Main", "High")
INTERLACED_ORDERS = (2, 3, 4, 5)


class _Irregular(Exception):
    """The stream has timestamps or damage that only decoding can put right."""


def write_playback(video: Video, target: Path, transcode: bool = False) -> Iterator[float]:
    """Write the copy, yielding progress from 0 to 1. The picture is copied as it is wherever a browser can play it."""
    if not transcode and _plays_as_it_is(video):
        try:
            yield from _write(video, target, transcode=False)
            return
        except (_Irregular, av.FFmpegError):
            pass
    yield from _write(video, target, transcode=True)


def _plays_as_it_is(video: Video) -> bool:
    turn = video.orientation
    mirrored = turn.transposed ^ turn.flip_x ^ turn.flip_y  # not every browser applies a mirror
    with open_container(video.path) as container:
        codec = main_stream(container).codec_context
        return (
            video.timing == "file"
            and not mirrored
            and video.probed.stamped
            and not video.probed.interlaced
            and not is_cut_short(video.path, video.probed.format)  # its last frame would stop a browser
            and codec.name == "h264"
            and codec.profile in PLAIN_PROFILES
            and codec.pix_fmt in ("yuv420p", "yuvj420p")
            and codec.field_order not in INTERLACED_ORDERS
        )


def _write(video: Video, target: Path, transcode: bool) -> Iterator[float]:
    with (
        open_container(video.path) as picture_source,
        open_container(video.path) as sound_source,
        av.open(str(target), "w", format="mp4", container_options={"movflags": "+faststart"}) as output,
    ):
        pictures = _encoded(video, output) if transcode else _copied(video, picture_source, output)
        # Sound would not match a picture that plays at another rate than the file's.
        sound = sound_packets(sound_source, output, video.probed.start_s) if video.timing == "file" else iter(())
        for packet in heapq.merge(pictures, sound, key=_decoded_at_s):
            t = max(_decoded_at_s(packet), 0.0)
            output.mux(packet)
            yield video.progress(t)


def _decoded_at_s(packet: "Packet[Any]") -> float:
    return float((packet.dts or 0) * packet.time_base)


def _copied(video: Video, source: InputContainer, output: OutputContainer) -> Iterator["Packet[Any]"]:
    reader = Reader(source)
    stream = reader.stream
    copy, setup = output.add_stream_from_template(stream), stream.codec_context.extradata or b""
    if stream.sample_aspect_ratio:  # the container's, which overrides the stream's own
        copy.codec_context.sample_aspect_ratio = stream.sample_aspect_ratio
    assert stream.time_base
    origin, longest_step = round(video.probed.start_s / stream.time_base), CLOCK_JUMP_S / stream.time_base

    def packets() -> Iterator["Packet[Any]"]:
        last_pts = None
        for packet in reader.packets():
            if packet.pts is None or reader.in_doubt or not h264.is_plain(packet, setup):
                raise _Irregular
            if not packet.is_keyframe if last_pts is None else not 0 < abs(packet.pts - last_pts) <= longest_step:
                raise _Irregular
            last_pts = packet.pts
            packet.pts -= origin
            packet.dts = None if packet.dts is None else packet.dts - origin
            packet.stream = copy
            yield packet

    return _lasting_to_the_end(packets(), round(1 / video.fps / stream.time_base))


def _lasting_to_the_end(packets: Iterator["Packet[Any]"], step: int) -> Iterator["Packet[Any]"]:
    """Players add up an MP4's length in decoding order, which at a varying rate can stop short of the last pictures."""
    held, start, end = None, 0, 0
    for packet in packets:
        if held is None:
            start = packet.dts or 0
        else:
            yield held
        held, end = packet, max(end, (packet.pts or 0) + step)
    if held is not None:
        held.duration = max(held.duration or step, end - ((held.dts or 0) - start))
        yield held


def _encoded(video: Video, output: OutputContainer) -> Iterator["Packet[Any]"]:
    size = fit(video.size, min(MOST_PIXELS, video.width * video.height))
    stream = add_encoder(output, size, video.fps)

    def packets() -> Iterator["Packet[Any]"]:
        frame = None
        for picture in video.pictures():
            frame = timed_frame(picture.rgb(size), picture.t, after=frame)
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()


def timed_frame(image: Image, t: float, after: VideoFrame | None) -> VideoFrame:
    # Left to the encoder, this conversion takes nearly as long as the encoding.
    frame = VideoFrame.from_ndarray(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), np.uint8), "yuv420p")
    frame.pts = max(round(t * 1000), (after.pts or 0) + 1 if after else 0)
    frame.time_base = MILLISECOND
    return frame


def add_encoder(output: OutputContainer, size: tuple[int, int], fps: float) -> VideoStream:
    keyframe_every = max(round(KEYFRAME_EVERY_S * fps), 1)
    options = {"preset": "veryfast", "crf": "23", "bf": "0", "g": str(keyframe_every)}
    stream = output.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
    stream.width, stream.height = size
    stream.pix_fmt = "yuv420p"
    stream.colorspace, stream.color_range = BT601, LIMITED_RANGE
    stream.time_base = stream.codec_context.time_base = MILLISECOND
    return stream
