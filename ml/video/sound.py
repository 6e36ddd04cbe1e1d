"""A clip's sound as AAC, for the playback copy."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
from av import AudioFrame, Packet
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

from ml.video.clock import CLOCK_JUMP_S

SAMPLES_PER_S = 48_000

Sound = tuple["Packet[Any]", list[AudioFrame]]


def sound_packets(source: InputContainer, output: OutputContainer, start_s: float) -> Iterator["Packet[Any]"]:
    """Add a stream to `output` and give its packets, timed from `start_s`. A clip without sound gives none."""
    stream = next((s for s in source.streams.audio if s.codec_context and s.sample_rate and s.channels), None)
    if stream is None:
        return iter(())
    packets = _decodable(_steady_packets(source, stream, start_s), stream)
    # Without extradata the packets are framed for broadcast, which MP4 does not take.
    if stream.codec_context.name == "aac" and stream.codec_context.extradata:
        return _copied(packets, output.add_stream_from_template(stream))
    return _encoded(packets, output.add_stream("aac", SAMPLES_PER_S, layout="stereo"))


def _steady_packets(source: InputContainer, stream: AudioStream, start_s: float) -> Iterator["Packet[Any]"]:
    """The sound ends where its clock jumps, rather than going on out of step."""
    last_s = None
    with suppress(av.FFmpegError, IndexError):  # the second is PyAV's, where a stream began on the way
        for packet in source.demux(stream):
            if not packet.size or packet.pts is None:
                continue
            packet.pts = packet.dts = packet.pts - round(start_s / packet.time_base)
            t = float(packet.pts * packet.time_base)
            if last_s is not None and abs(t - last_s) > CLOCK_JUMP_S:
                return
            if t >= 0 and (last_s is None or t > last_s):
                last_s = t
                yield packet


def _decodable(packets: Iterator["Packet[Any]"], stream: AudioStream) -> Iterator[Sound]:
    """One packet of damaged sound makes a browser stop the picture too."""
    for packet in packets:
        if not packet.is_corrupt:
            with suppress(av.FFmpegError):
                yield packet, stream.decode(packet)


def _copied(packets: Iterator[Sound], copy: AudioStream) -> Iterator["Packet[Any]"]:
    for packet, _ in packets:
        packet.stream = copy
        yield packet


def _encoded(packets: Iterator[Sound], encoder: AudioStream) -> Iterator["Packet[Any]"]:
    # The resampler raises ValueError when the sound changes format on the way.
    with suppress(av.FFmpegError, ValueError):
        for _, frames in packets:
            for frame in frames:
                yield from encoder.encode(frame)
        yield from encoder.encode(None)
