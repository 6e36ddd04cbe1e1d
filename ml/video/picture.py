"""One decoded frame, turned into the picture that a player would show, at any size and only when asked."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Size = tuple[int, int]  # width, height

PQ, HLG = 16, 18  # transfer characteristics, ITU-T H.273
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

    def __init__(self, orientation: Orientation) -> None:
        self._orientation = orientation
        self._reformatters: dict[tuple[Size, str], VideoReformatter] = {}

    def convert(self, frame: VideoFrame, size: Size, pixel_format: str) -> Image:
        width, height = reversed(size) if self._orientation.transposed else size
        reformatter = self._reformatters.setdefault((size, pixel_format), VideoReformatter())
        smoothing = "AREA" if width < frame.width else "BICUBIC"
        scaled = reformatter.reformat(frame, width, height, pixel_format, interpolation=smoothing, threads=1)
        return self._orientation.apply(np.asarray(scaled.to_ndarray(), np.uint8))


@dataclass(frozen=True)
class Picture:
    t: float
    frame: VideoFrame
    scaler: Scaler

    def rgb(self, size: Size) -> Image:
        image = self.scaler.convert(self.frame, size, "rgb24")
        if self.frame.color_trc in (PQ, HLG):
            # Converting the primaries after the curve is not exact, but keeps this to two 8-bit passes.
            return np.asarray(
                cv2.transform(cv2.LUT(image, _tone_curve(self.frame.color_trc)), BT2020_TO_BT709), np.uint8
            )
        return image

    def grey(self, size: Size) -> Image:
        return self.scaler.convert(self.frame, size, "gray")


@cache
def _tone_curve(transfer: int) -> Image:
    """HDR signal to SDR signal, with the curves of ITU-R BT.2100 and reference white at 203 cd/m2."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return np.round(255 * np.tanh(nits / 203) ** (1 / 2.4)).astype(np.uint8)


def fit(size: Size, pixels: int, multiple: int = 2) -> Size:
    """A size of the same shape with about this many pixels."""
    scale = (pixels / (size[0] * size[1])) ** 0.5
    width, height = (max(1, round(side * scale / multiple)) * multiple for side in size)
    return width, height
