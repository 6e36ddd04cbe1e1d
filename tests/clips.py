"""Generated video. A frame's number is in its brightness, and a red patch marks the top left of the stored picture."""

from fractions import Fraction

import av
import numpy as np

SIZE = (160, 96)
LEVELS, DARKEST, STEP = 30, 40, 6


def picture(number, size=SIZE):
    width, height = size
    image = np.full((height, width, 3), DARKEST + STEP * (number % LEVELS), np.uint8)
    image[: height // 4, : width // 4] = (255, 0, 0)
    return image


def number_of(image):
    height, width = image.shape[:2]
    return round((image[height * 2 // 5 : height * 3 // 5, width * 2 // 5 : width * 3 // 5].mean() - DARKEST) / STEP)


def marked_corner(image):
    corners = {"top left": (2, 2), "top right": (2, -3), "bottom left": (-3, 2), "bottom right": (-3, -3)}
    return max(corners, key=lambda name: int(image[corners[name]][0]) - int(image[corners[name]][1]))


def write_clip(
    path,
    times=None,
    fps=10,
    codec="libx264",
    pix_fmt="yuv420p",
    size=SIZE,
    rotation=0,
    mirror=False,
    pixel_shape=None,
    sound=None,
    tags=None,
    index_first=False,
    draw=picture,
    encoding=None,
    muxing=None,
    first_number=0,
):
    """`rotation` is anticlockwise, and `mirror` is applied after it. `sound` names an audio codec.

    `encoding` and `muxing` are further options for FFmpeg.
    """
    times = [number / fps for number in range(30)] if times is None else times
    muxing = ({"movflags": "+faststart"} if index_first else {}) | (muxing or {})
    with av.open(str(path), "w", container_options=muxing) as output:
        output.metadata.update(tags or {})
        quality = {"crf": "10", "g": "10"} if codec == "libx264" else {"qmax": "2", "qmin": "1"}
        stream = output.add_stream(codec, fps, quality | (encoding or {}))
        stream.width, stream.height = size
        stream.pix_fmt = pix_fmt
        tick = Fraction(1, 1000 if codec == "libx264" else fps)
        stream.codec_context.time_base = tick
        if rotation or mirror:
            stream.set_display_rotation(rotation, hflip=mirror)
        if pixel_shape:
            stream.codec_context.sample_aspect_ratio = pixel_shape
        packets = _tone(output.add_stream(sound, 48000, layout="mono"), times[0], times[-1]) if sound else []
        for number, t in enumerate(times):
            image = draw(first_number + number, size)
            frame = av.VideoFrame.from_ndarray(image, "rgb24" if image.ndim == 3 else pix_fmt)
            frame.pts, frame.time_base = round(t / tick), tick
            packets += stream.encode(frame)
        packets += stream.encode(None)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _tone(stream, start_s, end_s):
    samples = np.sin(np.arange(round((end_s - start_s) * 48000)) / 20, dtype=np.float32)[None] / 4
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48000, round(start_s * 48000), Fraction(1, 48000)
    return [*stream.encode(frame), *stream.encode(None)]
