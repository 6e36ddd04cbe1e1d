"""A clip's sound as AAC, for the playback copy."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
from av import Packet
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

from ml.video.clock import CLOCK_JUMP_S

SAMPLES_PER_S = 48_000


def sound_packets(source: InputContainer, output: OutputContainer, start_s: float) -> Iterator["Packet[Any]"]:
    """Add a stream to `output` and give its packets, timed from `start_s`. A clip without sound gives none."""
    stream = next((s for s in source.streams.audio if s.codec_context and s.sample_rate and s.channels), None)
    if stream is None:
        return iter(())
    packets = _steady_packets(source, stream, start_s)
    # Without extradata the packets are framed for broadcast, which MP4 does not take.
    if stream.codec_context.name == "aac" and stream.codec_context.extradata:
        return _copied(packets, output.add_stream_from_template(stream))
    return _encoded(packets, stream, output.add_stream("aac", SAMPLES_PER_S, layout="stereo"))


def _steady_packets(source: InputContainer, stream: AudioStream, start_s: float) -> Iterator["Packet[Any]"]:
    """The sound ends where its clock jumps or its data is damaged, rather than going on out of step."""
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


def _copied(packets: Iterator["Packet[Any]"], copy: AudioStream) -> Iterator["Packet[Any]"]:
    for packet in packets:
        packet.stream = copy
        yield packet


def _encoded(packets: Iterator["Packet[Any]"], stream: AudioStream, encoder: AudioStream) -> Iterator["Packet[Any]"]:
    # The resampler raises ValueError when the sound changes format on the way.
    with suppress(av.FFmpegError, ValueError):
        for packet in packets:
            for frame in stream.decode(packet):
                yield from encoder.encode(frame)
        yield from encoder.encode(None)
