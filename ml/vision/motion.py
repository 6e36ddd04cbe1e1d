"""The one pass over a clip that every model shares: decoding, optical flow, camera motion and cuts."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import median

import cv2
import numpy as np

from ml.lanes import Stage
from ml.video.decode import Video
from ml.video.picture import Image, Picture, Size, fit
from ml.vision import boxes
from ml.vision.camera_motion import STILL, camera_motion, moved
from ml.vision.quality import unusable
from ml.vision.runtime import Array

# Gives 10 to 16 samples a second from any faster clip, which single chest compressions need.
SAMPLE_STEP_S = 0.06
WORK_PIXELS = 960 * 540
FLOW_PIXELS, PATCH_STRIDE = 320 * 240, 5
# A cut leaves this share of the picture's contrast unexplained by flow, and several times more than is usual.
CUT_RESIDUAL = 0.22
CUT_SURPRISE = 3.0
# Fast movement close up leaves as much, but it builds up first. So the bar rises with the step before, up to this.
PLAIN_CUT_RESIDUAL = 0.5

Flow = Callable[[Image, Image], Array]  # from two grey pictures to how far each pixel moved, in x and y


@dataclass(frozen=True)
class Motion:
    """How the picture changed since the sample before. Boxes and `camera` are in working pixels."""

    t: float
    step_s: float
    cut: bool  # the first sample of a shot; nothing carries over to it
    camera: Array
    flow: Array  # with the camera's movement taken out, at its own smaller size
    scale: Array  # flow pixels per working pixel, in x and y

    def shift(self, box: Array) -> Array:
        """How far the thing in a box moved. The faster half of its middle is used, as the rest may be background."""
        vectors = self._vectors(boxes.grown(box, 0.7))
        return _median(vectors[_squared_lengths(vectors).argsort()[len(vectors) // 2 :]])

    def restlessness(self, box: Array, surroundings: Array) -> float:
        """How fast the fastest part of a box moves, in working pixels a second.

        Under a moving camera this is against its surroundings, which holds even when a passing lorry was mistaken
        for the background.
        """
        vectors = self._vectors(box)
        if self.camera is not STILL:
            vectors -= _median(self._vectors(surroundings))
        return float(np.sqrt(np.sort(_squared_lengths(vectors))[len(vectors) * 9 // 10]) / max(self.step_s, 1e-3))

    def _vectors(self, box: Array) -> Array:
        """A few hundred flow vectors from a box, in working pixels."""
        vectors = boxes.patch(self.flow, box * boxes.at_both_corners(self.scale))
        stride = max(1, round((vectors.size / 400) ** 0.5))
        return np.asarray(vectors[::stride, ::stride].reshape(-1, 2) / self.scale)

    def forward(self, box: Array) -> Array:
        return np.asarray(moved(box, self.camera) + boxes.at_both_corners(self.shift(box)))

    def backward(self, box: Array) -> Array:
        before = moved(box, cv2.invertAffineTransform(self.camera))
        guess = before - boxes.at_both_corners(self.shift(before))
        return np.asarray(before - boxes.at_both_corners(self.shift(guess)))


def _squared_lengths(vectors: Array) -> Array:
    return np.asarray(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)


def _median(vectors: Array) -> Array:
    """For so few, NumPy's own spends most of its time on checks."""
    ordered = np.sort(vectors, axis=0)
    return np.asarray((ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2)


@dataclass(frozen=True)
class Sample:
    picture: Picture
    size: Size  # in working pixels
    grey: Image  # at the size of the flow
    motion: Motion
    frame_times: list[float]  # of this frame and of those skipped after it
    end_s: float
    last: bool
    unusable: str | None  # why nothing can be judged in it
    video: Video  # as far as it had been read

    @property
    def t(self) -> float:
        return self.picture.t

    @cached_property
    def rgb(self) -> Image:
        return self.picture.rgb(self.size)


def working_size(video: Video) -> Size:
    return fit(video.size, WORK_PIXELS) if video.width * video.height > WORK_PIXELS else video.size


def samples(video: Video, flow: Flow | None = None) -> Stage[Sample]:
    size = working_size(video)
    flow_size = fit(video.size, min(FLOW_PIXELS, 2 * video.width * video.height), 8)
    meter = MotionMeter(size, (max(flow_size[0], 32), max(flow_size[1], 32)), flow)
    for picture, frame_times, next_s in _thinned(video.pictures()):
        grey = picture.grey(meter.size)
        end_s = video.seen_until_s(picture.t, next_s)
        motion = meter.measure(picture.t, grey)
        yield Sample(picture, size, grey, motion, frame_times, end_s, next_s is None, unusable(grey), video.so_far())


def _thinned(pictures: Iterator[Picture]) -> Iterator[tuple[Picture, list[float], float | None]]:
    """Each kept picture, the times of the frames that it stands for, and the time of the next one kept."""
    kept = next(pictures)
    times = [kept.t]
    for picture in pictures:
        if picture.t - kept.t >= SAMPLE_STEP_S:
            yield kept, times, picture.t
            kept, times = picture, []
        times.append(picture.t)
    yield kept, times, None


def dis_flow(stride: int = 4) -> Flow:
    """For one clip at a time. `stride` is the distance between the patches that are followed."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
    dis.setFinestScale(1)
    dis.setPatchStride(stride)
    return lambda before, after: dis.calc(before, after, None)  # type: ignore[call-overload]


class MotionMeter:
    def __init__(self, working: Size, size: Size, flow: Flow | None = None) -> None:
        self.size = size
        self._scale = np.divide(size, working)
        self._flow = flow or dis_flow(PATCH_STRIDE)
        self._before: tuple[float, Image] | None = None
        self._residuals: deque[float] = deque([0.0], maxlen=5)

    def measure(self, t: float, grey: Image) -> Motion:
        (before_s, before), self._before = self._before or (t, grey), (t, grey)
        if before is not grey:
            flow = self._flow(before, grey)
            if not self._is_cut(before, grey, flow):
                camera = camera_motion(before, flow)
                if camera is not STILL:
                    flow -= cv2.transform(_pixel_grid(self.size), camera - STILL)
                    camera = camera * np.r_[self._scale, 1] / self._scale[:, None]
                return Motion(t, t - before_s, False, camera, flow, self._scale)
        return Motion(t, t - before_s, True, STILL, np.zeros((*grey.shape, 2), np.float32), self._scale)

    def _is_cut(self, before: Image, grey: Image, flow: Array) -> bool:
        # Dense flow can bend almost any picture into another, so only its smooth part may explain the change.
        half = self.size[0] // 2, self.size[1] // 2
        places = 2 * _pixel_grid(half) + cv2.blur(cv2.resize(flow, half, interpolation=cv2.INTER_NEAREST), (13, 13))
        back = cv2.remap(grey, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        change = cv2.subtract(back, before[::2, ::2], dtype=cv2.CV_32F)
        contrast = max(*(cv2.meanStdDev(each[::4, ::4])[1].item() for each in (before, grey)), 20.0)
        residual = cv2.norm(change - cv2.mean(change)[0], cv2.NORM_L1) / change.size / contrast
        bar = min(CUT_RESIDUAL + CUT_SURPRISE * self._residuals[-1], PLAIN_CUT_RESIDUAL)
        usual = median(self._residuals)
        self._residuals.append(residual)
        return bool(residual > max(bar, CUT_SURPRISE * usual))


@cache
def _pixel_grid(size: Size) -> Array:
    return np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
