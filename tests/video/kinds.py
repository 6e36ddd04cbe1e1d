"""Kinds of file whose playback copy must stay in step: the name, how it is written, and the rate given for it."""

from fractions import Fraction

LATE = [3600 + number / 10 for number in range(30)]
UNEVEN = [0, 0.04, 0.3, 0.35, 1.2, 1.25, 1.3, 1.4, 2.0, 2.1]

COPIED = {
    "plain": ("a.mp4", {"sound": "aac"}, None),
    "rotated": ("a.mov", {"rotation": 90}, None),
    "wide pixels": ("a.mp4", {"pixel_shape": Fraction(2)}, None),
    "late start": ("a.ts", {"times": LATE, "sound": "aac"}, None),
    "varying rate": ("a.mkv", {"times": UNEVEN}, None),
}
TRANSCODED = {
    "rate given": ("a.mp4", {"sound": "aac"}, 4),
    "mirrored": ("a.mp4", {"rotation": 90, "mirror": True}, None),
    "raw stream": ("a.h264", {}, None),
    "full colour": ("a.mp4", {"pix_fmt": "yuv444p"}, None),
    "odd size": ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p", "size": (161, 97), "sound": "pcm_s16le"}, None),
    "late and foreign": ("a.ts", {"codec": "mpeg2video", "times": LATE, "sound": "mp2"}, None),
}
KINDS = COPIED | TRANSCODED
