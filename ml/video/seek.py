"""Reading a playback copy from any moment. An original cannot be read so: its times come from decoding all of it."""

from collections.abc import Iterator
from pathlib import Path

import av
from av import VideoFrame
from av.container import InputContainer

from ml.video.container import main_stream, open_container
from ml.video.picture import Orientation, Picture, Scaler

ROUNDING_S = 0.001


def pictures_from(playback: Path, start_s: float) -> Iterator[Picture]:
    """Beginning with the picture that a player shows at `start_s`."""
    with open_container(playback) as container:
        scaler, held = None, None
        for frame in _frames_from_keyframe(container, start_s):
            scaler = scaler or Scaler(Orientation.of(frame))
            picture = Picture(round(frame.time, 3), frame, scaler)
            if held and picture.t > start_s + ROUNDING_S:
                yield held
            held = picture
        if held:
            yield held


def _frames_from_keyframe(container: InputContainer, start_s: float) -> Iterator[VideoFrame]:
    stream = main_stream(container)
    assert stream.time_base
    container.seek(int(start_s / stream.time_base), stream=stream)
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except av.FFmpegError:
            continue  # a copied stream keeps the original's damage, which the result lists as a gap
