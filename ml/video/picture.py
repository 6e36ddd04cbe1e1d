"""One decoded frame, turned into the picture that a player would show, at any size and only when asked."""

from dataclasses import dataclass, field
from functools import cache
from threading import Lock

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Size = tuple[int, int]  # width, height

SAME_SHAPE = 0.03  # encoders round a size up to whole blocks: 1088 lines for 1080
SLIGHTLY = 1.4  # up to this factor, a picture can be shrunk without averaging
FULL_RANGE = 2
TO_FULL_RANGE = np.interp(np.arange(256), (16, 235), (0, 255)).round().astype(np.uint8)
PQ, HLG = 16, 18  # transfer characteristics, ITU-T H.273
WHITE_NITS = (100.0, 203.0)  # in footage that was converted from SDR, and as cameras record it (ITU-R BT.2408)
BT2020_TO_BT709 = np.array([[1.660, -0.588, -0.073], [-0.125, 1.133, -0.008], [-0.018, -0.101, 1.119]])


@dataclass(frozen=True)
class Orientation:
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> "Orientation":
        """From the display matrix, which takes a stored point (p, q) to (a p + c q, b p + d q)."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = (int(value) for value in np.frombuffer(bytes(matrix), np.int32)[:5])
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, image: Image) -> Image:
        image = image.swapaxes(0, 1) if self.transposed else image
        return np.ascontiguousarray(image[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1])


class Scaler:
    """Shared by the frames of one clip: FFmpeg's scaler is slow to set up, so one is kept for each size."""

    def __init__(self, orientation: Orientation, white_nits: float = WHITE_NITS[1]) -> None:
        self._orientation, self.white_nits = orientation, white_nits
        self._reformatters: dict[tuple[Size, str], VideoReformatter] = {}
        self._lock = Lock()

    def convert(self, frame: VideoFrame, size: Size, pixel_format: str, widening: float = 1.0) -> Image:
        """A frame whose shape is `widening` times as wide as the clip's gets black bars, as in a player."""
        whole_width, whole_height = reversed(size) if self._orientation.transposed else size
        width, height = whole_width, whole_height
        if abs(widening - 1) > SAME_SHAPE:
            width, height = max(round(width * min(widening, 1)), 1), max(round(height / max(widening, 1)), 1)
        with self._lock:  # neither a reformatter nor a frame can serve two threads at once
            image = self._scaled(frame, (width, height), pixel_format)
        if (width, height) != (whole_width, whole_height):
            bars = [(spare // 2, spare - spare // 2) for spare in (whole_height - height, whole_width - width)]
            image = np.pad(image, [*bars, (0, 0)][: image.ndim])
        return self._orientation.apply(image)

    def _scaled(self, frame: VideoFrame, size: Size, pixel_format: str) -> Image:
        if pixel_format == "gray" and frame.format.name == "yuv420p" and frame.color_range != FULL_RANGE:
            # Most clips hold their grey picture as it is, and OpenCV shrinks it four times as fast.
            plane = frame.planes[0]
            luma = np.asarray(plane).reshape(plane.height, -1)[:, : plane.width]
            return np.asarray(cv2.LUT(resized(luma, size), TO_FULL_RANGE), np.uint8)
        shrink = max(frame.width / size[0], frame.height / size[1])
        smoothing = "BICUBIC" if size[0] >= frame.width else "FAST_BILINEAR" if shrink < SLIGHTLY else "AREA"
        reformatter = self._reformatters.setdefault((size, pixel_format), VideoReformatter())
        scaled = reformatter.reformat(frame, *size, pixel_format, interpolation=smoothing, threads=1)
        return np.asarray(scaled.to_ndarray(), np.uint8)


@dataclass(frozen=True)
class Picture:
    t: float
    frame: VideoFrame
    scaler: Scaler
    widening: float = 1.0
    # Read once, because PyAV clears the frame's tags while it scales, which another thread could see.
    transfer: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "transfer", self.frame.color_trc)

    def rgb(self, size: Size) -> Image:
        image = self._toned(self.scaler.convert(self.frame, size, "rgb24", self.widening))
        # Converting the primaries after the curve is not exact, but keeps this to two 8-bit passes.
        return np.asarray(cv2.transform(image, BT2020_TO_BT709), np.uint8) if self.transfer in (PQ, HLG) else image

    def grey(self, size: Size) -> Image:
        return self._toned(self.scaler.convert(self.frame, size, "gray", self.widening))

    def _toned(self, image: Image) -> Image:
        if self.transfer not in (PQ, HLG):
            return image
        return np.asarray(cv2.LUT(image, _tone_curve(self.transfer, self.scaler.white_nits)), np.uint8)


def white_nits(frame: VideoFrame) -> float:
    """How bright white is in an HDR clip, going by the brightest parts of one frame."""
    if frame.color_trc not in (PQ, HLG):
        return WHITE_NITS[1]
    brightest = np.percentile(Scaler(Orientation()).convert(frame, (64, 64), "gray"), 99)
    return round(float(np.clip(_nits(frame.color_trc)[int(brightest)], *WHITE_NITS)))


@cache
def _tone_curve(transfer: int, white_nits: float) -> Image:
    """HDR signal to SDR signal. What is brighter than white is rolled off."""
    return np.asarray(np.round(255 * np.tanh(_nits(transfer) / white_nits) ** (1 / 2.4)), np.uint8)


def _nits(transfer: int) -> NDArray[np.float64]:
    """For each 8-bit level, by the curves of ITU-R BT.2100."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return np.asarray(nits)


def fit(size: Size, pixels: int, multiple: int = 2) -> Size:
    """A size of the same shape with about this many pixels."""
    scale = (pixels / (size[0] * size[1])) ** 0.5
    width, height = (max(1, round(side * scale / multiple)) * multiple for side in size)
    return width, height


def resized(image: Image, size: Size) -> Image:
    """Averaging over areas is many times slower for any factor but two, so a picture is halved while it can be."""
    if size[0] > image.shape[1]:
        return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_CUBIC), np.uint8)
    while True:
        halved = [
            side // 2 if side >= 2 * wanted else side for side, wanted in zip(image.shape[1::-1], size, strict=True)
        ]
        if halved == [*image.shape[1::-1]]:
            return np.asarray(cv2.resize(image, size), np.uint8)
        image = np.asarray(cv2.resize(image, halved), np.uint8)
