"""One scene, of 30 numbered pictures at 10 a second, saved in each awkward way. Each function takes a folder."""

import struct
from fractions import Fraction
from functools import partial

import av
import numpy as np

from tests.clips import SIZE, picture, write_clip

TENTHS = [number / 10 for number in range(30)]
B_FRAMES = {"x264-params": "bframes=2:b-adapt=0:scenecut=0"}
X265 = {"x265-params": "log-level=none:pools=none:qp=8", "preset": "ultrafast"}
VP9 = {"deadline": "realtime", "cpu-used": "8", "crf": "2"}


def saved(name, **options):
    return lambda folder: write_clip(folder / name, **options)


def stored_turned(number, size):
    return np.ascontiguousarray(np.rot90(picture(number, size[::-1]), -1))


def grainy(number, size):
    """Noise gives each frame some bytes, as a camera's have."""
    image = picture(number, size)
    image[-16:] = np.random.default_rng(number).integers(0, 256, (16, size[0], 1))
    return image


def joined(folder, second_start_s=101.5, **second):
    """Two recordings in one file, as a recorder or `cat` leaves them."""
    first = write_clip(folder / "1.ts", [100 + t for t in TENTHS[:15]])
    rest = write_clip(folder / "2.ts", [second_start_s + t for t in TENTHS[:15]], first_number=15, **second)
    (folder / "joined.ts").write_bytes(first.read_bytes() + rest.read_bytes())
    return folder / "joined.ts"


def rewrapped(source, name, stamp_s=None, also=()):
    """The same packets in another container, after those of the files in `also`. `stamp_s` gives each a new time."""
    with av.open(str(source.with_name(name)), "w") as output:
        packets, inputs = [], [av.open(str(path)) for path in (*also, source)]
        for container in inputs:
            copy = output.add_stream_from_template(container.streams.video[0], opaque=True)
            for number, packet in enumerate(packet for packet in container.demux(video=0) if packet.size):
                if stamp_s:
                    packet.pts = packet.dts = round(stamp_s(number) / packet.time_base)
                packet.stream = copy
                packets.append(packet)
        output.mux(packets)
    return source.with_name(name)


def patched(path, mark, offset, value):
    data = bytearray(path.read_bytes())
    start = data.index(mark) + offset
    data[start : start + len(value)] = value
    path.write_bytes(data)
    return path


def claiming(folder, length_s):
    path = patched(write_clip(folder / "a.mkv"), b"DURATION", 0, b"REMOVED_")
    return patched(path, b"\x44\x89\x88", 3, struct.pack(">d", length_s * 1000))


def claiming_rate(folder, fps):
    return patched(write_clip(folder / "a.mkv"), b"\x23\xe3\x83\x84", 4, struct.pack(">I", 10**9 // fps))


def beside(folder, name, other, **main):
    return rewrapped(write_clip(folder / "main.mkv", **main), name, also=[write_clip(folder / "other.mkv", **other)])


def with_longer_sound(folder):
    sound = write_clip(folder / "sound.mkv", [0, 8], sound="aac")
    with av.open(str(folder / "a.flv"), "w") as output:
        inputs = av.open(str(write_clip(folder / "a.mkv", encoding={"bf": "0"}))), av.open(str(sound))
        streams = inputs[0].streams.video[0], inputs[1].streams.audio[0]
        copies = [output.add_stream_from_template(stream) for stream in streams]
        for container, stream, copy in zip(inputs, streams, copies, strict=True):
            for packet in filter(lambda packet: packet.size and packet.pts >= 0, container.demux(stream)):
                packet.stream = copy
                output.mux(packet)
    return folder / "a.flv"


SAME_SCENE = {
    "stored on its side": saved("a.mov", rotation=90, size=SIZE[::-1], draw=stored_turned),
    "narrow pixels": saved("a.mkv", size=(320, 96), pixel_shape=Fraction(1, 2)),
    "wide pixels, interlaced": saved(
        "a.mts", size=(80, 96), pixel_shape=Fraction(2), encoding={"flags": "+ildct+ilme"}, sound="ac3"
    ),
    "HEVC": saved("a.mov", codec="libx265", encoding=X265),
    "VP9 from a browser": saved("a.webm", codec="libvpx-vp9", encoding=VP9, muxing={"live": "1"}),
    "fragments": saved("a.mp4", muxing={"movflags": "frag_keyframe+empty_moov"}),
    "Windows Media": saved("a.wmv", codec="wmv2"),
    "late start": saved("a.mkv", times=[500 + t for t in TENTHS]),
    "clock wraps": saved("a.ts", times=[2**33 / 90000 - 1.5 + t for t in TENTHS]),
    "clock set back": partial(joined, second_start_s=10),
    "clock set on": partial(joined, second_start_s=5000),
    "clock set on, in an MP4": saved("a.mp4", times=[t + 600 * (t > 1.45) for t in TENTHS]),
    "clock set on by days": saved("a.mkv", times=[t + 900_000 * (t > 1.45) for t in TENTHS]),
    "stamped in decoding order": lambda folder: rewrapped(
        write_clip(folder / "a.mkv", encoding=B_FRAMES), "a.mp4", lambda number: number / 10
    ),
    "claims an hour": partial(claiming, length_s=3600),
    "claims a week": partial(claiming, length_s=7 * 86400),
    "claims a second": partial(claiming, length_s=1),
    "claims 1000 a second": partial(claiming_rate, fps=1000),
    "claims 1 a second": partial(claiming_rate, fps=1),
    "sound runs on": with_longer_sound,
    "large cover first": partial(beside, name="a.mkv", other={"times": [0], "size": (320, 320)}),
    "preview first": partial(beside, name="a.mp4", other={"size": (32, 32), "first_number": 9}),
    "preview beside Motion JPEG": partial(
        beside, name="a.mov", other={"size": (32, 32), "first_number": 9}, codec="mjpeg", pix_fmt="yuvj420p"
    ),
    "size changes": partial(joined, size=(320, 192)),
    "size changes, in Matroska": lambda folder: rewrapped(joined(folder, size=(80, 48)), "a.mkv"),
    "size and pixel shape change": partial(joined, size=(80, 96), pixel_shape=Fraction(2)),
}
