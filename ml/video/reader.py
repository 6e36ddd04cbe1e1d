"""Decoding a stream to its end, whatever its damage, and noting the signs of that damage."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

import av
from av import Packet, VideoFrame
from av.container import InputContainer
from av.video.stream import VideoStream

from ml.video.clock import CLOCK_JUMP_S, longest_step_s
from ml.video.container import main_stream
from ml.video.limits import MOST_PHOTOGRAPH_PIXELS

# Above this, decoding is the slowest step of an analysis. Each thread holds a few frames, so they are not many.
THREADED_PIXELS, DECODING_THREADS = 1920 * 1088, 4
# These formats pass over damage without a word. More bytes than this between two packets are a sign of it.
MOST_BYTES_BETWEEN = {"matroska,webm": 512, "flv": 512, "mpeg": 8192}
# A long step is time that passed if sound, or bytes that could not be read, account for this share of it.
ACCOUNTED_SHARE = 0.25
MOST_HELD_PACKETS = 1000


@dataclass(frozen=True)
class Decoded:
    frame: VideoFrame
    stamp_s: float | None
    shape: float  # width over height as displayed, before it is turned
    key: bool
    patched: bool  # the decoder made up part of it
    in_doubt: bool  # data was bad near it, so frames that are missing before it were lost, not left out
    failures: int  # packets that could not be decoded since the frame before
    jump: bool  # a long step before it is the clock being set: nothing was recorded in between


class Reader:
    """`fps` is the usual rate, by which a step counts as long."""

    def __init__(self, container: InputContainer, fps: float = inf) -> None:
        self._container, self._longest_step_s = container, longest_step_s(fps)
        self.stream = main_stream(container)
        self.position = 0  # in the file, of the end of the latest packet
        self.packet_count = 0
        self.sound_end_s = -inf
        self.broke_off = False
        self._doubt_s: float | None = None
        self._jumped_to_s = inf

    @property
    def in_doubt(self) -> bool:
        return self._doubt_s is not None

    def frames(self, from_s: float | None = None) -> Iterator[Decoded]:
        """With `from_s`, on the file's clock, they may begin at a keyframe before it."""
        codec = self.stream.codec_context
        codec.options = {**codec.options, "max_pixels": str(2 * MOST_PHOTOGRAPH_PIXELS)}
        if codec.width * codec.height > THREADED_PIXELS and codec.name not in ("mjpeg", "png"):
            codec.thread_type, codec.thread_count = "AUTO", DECODING_THREADS
        size, shape, failures, last_s = None, 1.0, 0, -inf
        for packet in _then_none(self.packets() if from_s is None else self._from_keyframe(from_s)):
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                failures += 1
                self._doubt(packet)
                continue
            for frame in frames:
                if size is None:
                    failures, self._doubt_s = 0, None  # a recording may begin between keyframes
                if size != (size := (frame.width, frame.height)):
                    shape = frame.width / frame.height * float(codec.sample_aspect_ratio or 1)
                frame.time_base = self.stream.time_base
                stamp_s = None if frame.pts is None else frame.time
                if self.in_doubt and not frame.key_frame and stamp_s is not None and stamp_s < last_s:
                    continue  # from before the damage, and given up too late
                last_s = -inf if stamp_s is None else stamp_s
                jump = stamp_s is not None and abs(stamp_s - self._jumped_to_s) < self._longest_step_s
                yield Decoded(frame, stamp_s, shape, frame.key_frame, frame.is_corrupt, self.in_doubt, failures, jump)
                failures = 0
                if frame.key_frame and not 0 <= (self._doubt_s or 0) - (stamp_s or -inf) < CLOCK_JUMP_S:
                    self._doubt_s = None

    def packets(self) -> Iterator["Packet[VideoStream]"]:
        """The picture's. The other streams are read too, for what they tell about time and damage."""
        most_between = MOST_BYTES_BETWEEN.get(self._container.format.name, inf)
        last_s, long_step_s, played_s, sound_s, skipped = None, inf, 0.0, 0.0, 0
        astray = False
        for packet in self._demuxed():
            between = max(packet.pos - self.position, 0) if packet.pos and self.position else 0
            skipped, astray = skipped + between, astray or between > most_between
            self.position = max(self.position, (packet.pos or self.position) + packet.size)
            stamp_s = stamp_of(packet)
            if packet.stream.type == "audio" and stamp_s is not None:
                sound_s += step_s if 0 < (step_s := stamp_s - self.sound_end_s) < 1 else 0
                self.sound_end_s = stamp_s
            if packet.stream_index != self.stream.index:
                continue
            if packet.is_corrupt or astray:
                self._doubt(packet)
                astray = False
            if stamp_s is not None:
                step_s = 0.0 if last_s is None else stamp_s - last_s
                if abs(step_s) <= self._longest_step_s:
                    played_s += step_s
                elif step_s > 0:
                    self._jumped_to_s, long_step_s = stamp_s, step_s
                # Frames are stored out of order, so what fills a long step may follow the first frame after it.
                if max(sound_s, played_s * skipped / max(self.position - skipped, 1)) > ACCOUNTED_SHARE * long_step_s:
                    self._jumped_to_s = inf
                last_s, sound_s, skipped = stamp_s, 0.0, 0
            self.packet_count += 1
            yield packet

    def _demuxed(self) -> Iterator["Packet[Any]"]:
        try:
            yield from (packet for packet in self._container.demux() if packet.size)
        except av.FFmpegError:
            self.broke_off = True
        except IndexError:
            pass  # PyAV's, at the very end of a file in which another stream began on the way

    def _doubt(self, packet: "Packet[VideoStream] | None") -> None:
        self._doubt_s = (stamp_of(packet) if packet is not None else None) or 0.0

    def _from_keyframe(self, from_s: float) -> Iterator["Packet[VideoStream]"]:
        """Reading is cheap beside decoding, and unlike a seek it shows whether the clock was steady on the way."""
        packets, last_s = self.packets(), None
        held: list[Packet[VideoStream]] = []
        for packet in packets:
            stamp_s = stamp_of(packet)
            step_s = 0.0 if last_s is None or stamp_s is None else stamp_s - last_s
            steady = step_s >= 0 if packet.is_keyframe else step_s > -1
            if stamp_s is None or stamp_s > from_s or not steady or step_s > CLOCK_JUMP_S or self.in_doubt:
                held.append(packet)
                break
            held, last_s = [packet] if packet.is_keyframe else [*held, packet], stamp_s
            if len(held) > MOST_HELD_PACKETS:
                break
        yield from held
        yield from packets


def stamp_of(packet: "Packet[VideoStream]") -> float | None:
    ticks = packet.dts if packet.pts is None else packet.pts
    return None if ticks is None else ticks * packet.time_base.numerator / packet.time_base.denominator


def _then_none(packets: Iterator["Packet[VideoStream]"]) -> Iterator["Packet[VideoStream] | None"]:
    """None has the decoder give up the frames that it still holds."""
    yield from packets
    yield None
