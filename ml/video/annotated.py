"""An MP4 made from drawn pictures alone, so nothing else of the original, its sound or its tags, can reach it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av

from ml.video.picture import Image, Size
from ml.video.playback import add_encoder, timed_frame

# Without bitexact, FFmpeg adds a tag with its own name.
OPTIONS = {"movflags": "+faststart", "fflags": "+bitexact"}


def write_annotated(images: Iterable[tuple[float, Image]], target: Path, size: Size, fps: float) -> Iterator[float]:
    """Write each image at its time, and yield that time."""
    with av.open(str(target), "w", format="mp4", container_options=OPTIONS) as output:
        stream = add_encoder(output, size, fps)
        frame = None
        for t, image in images:
            frame = timed_frame(image, t, after=frame)
            output.mux(stream.encode(frame))
            yield t
        output.mux(stream.encode(None))
