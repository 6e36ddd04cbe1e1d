"""One person's or car's boxes over the last few seconds."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

import cv2
import numpy as np

from ml.video.picture import Image
from ml.vision import boxes
from ml.vision.camera_motion import STILL, moved
from ml.vision.motion import Motion
from ml.vision.runtime import Array

VELOCITY_S = 1.0
COAST_S = 1.5
CLOTHED = 0.35, 0.85  # the middle of a box, across and down, which is seldom background
STRIPES = 4
LUMA, CHROMA = (10, 150), 15  # most clothing is dark and dull, so the bins are spent there
SMOOTHING_S = 0.6
MOST_JITTER = 0.2  # of a box's width; more than this is a real stop or turn


def _soft_bins(low: int, high: int, count: int = 6) -> Array:
    """Each level's share in each bin. A small change of light must not move a colour into another bin altogether."""
    places = np.interp(np.arange(256), (low, high), (0, count - 1))
    return np.asarray(np.maximum(1 - np.abs(places[:, None] - np.arange(count)), 0))


_BINS = [_soft_bins(*LUMA), *[_soft_bins(128 - CHROMA, 128 + CHROMA)] * 2]


def clothing(image: Image, box: Array) -> Array:
    """Colours of the body from head to foot, as a unit vector. The product of two says how alike they are."""
    body = cv2.resize(boxes.patch(image, boxes.around(boxes.centre(box), boxes.sides(box) * CLOTHED)), (8, 24))
    levels = cv2.cvtColor(body, cv2.COLOR_RGB2YCrCb).reshape(STRIPES, -1, 3)
    luma, red, blue = (bins.take(levels[..., channel].astype(int), 0) for channel, bins in enumerate(_BINS))
    counts = ((luma[..., None] * red[..., None, :]).reshape(*luma.shape[:2], -1).swapaxes(1, 2) @ blue).ravel()
    return np.asarray(np.sqrt(counts / counts.sum()))


@dataclass(eq=False)
class Track:
    """Boxes after `placed_s` are guesses from flow, and are corrected when the track is next placed."""

    id: int
    clothing: Array
    seen_s: float  # when the detector last found it
    placed_s: float  # when its box was last fixed, by the detector or otherwise
    times: list[float]
    path: list[Array]
    cameras: list[Array]  # the camera's move that led to each box
    score: float  # of its latest detection
    best_score: float  # of its plain detections
    sightings: int = 1
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    anchor: Array = field(default_factory=lambda: np.zeros(4))  # the last placed box, following only the camera

    @property
    def box(self) -> Array:
        return self.path[-1]

    @property
    def coasted(self) -> Array:
        """Where it would be had it kept its pace. Flow follows whoever passes in front; this does not."""
        return np.asarray(
            self.anchor + boxes.at_both_corners(self.velocity) * min(self.times[-1] - self.placed_s, COAST_S)
        )

    def carry(self, motion: Motion) -> None:
        self.path.append(motion.forward(self.box))
        self.times.append(motion.t)
        self.cameras.append(motion.camera)
        self.anchor = moved(self.anchor, motion.camera)

    def place(self, box: Array, by_flow: bool = True) -> None:
        """Fix the newest box, and bend the guesses since the last fix so that they lead to it."""
        now, first = self.times[-1], bisect_right(self.times, self.placed_s)
        for index in range(first, len(self.path)):
            if not by_flow:
                self.path[index] = moved(self.path[index - 1], self.cameras[index]) if index else self.anchor
        error = box - self.box
        for index in range(first, len(self.path)):
            self.path[index] = self.path[index] + error * (self.times[index] - self.placed_s) / (now - self.placed_s)
        self.path[-1] = self.anchor = box
        self.placed_s = now
        times, steady = self.steady(now - VELOCITY_S, now)
        if len(times) > 1:
            self.velocity = boxes.centre(steady[-1] - steady[0]) / (times[-1] - times[0])

    def steady(self, start_s: float, end_s: float) -> tuple[Array, Array]:
        """Times and boxes of the placed part of a stretch, as a camera that stood still would have seen them."""
        first, last = bisect_left(self.times, start_s), bisect_right(self.times, min(end_s, self.placed_s))
        path, cameras = np.array(self.path[first:last]).reshape(-1, 4), np.array(self.cameras[first + 1 : last])
        if len(path) > 1:
            corners = path[:-1].reshape(-1, 2, 2)
            after = corners @ cameras[:, :, :2].transpose(0, 2, 1) + cameras[:, None, :, 2]
            path[1:] -= np.cumsum((after - corners).reshape(-1, 4), axis=0)
        return np.array(self.times[first:last]), path

    def camera_moved(self, start_s: float, end_s: float) -> bool:
        """Whether the camera shifted this box by a noticeable share of its length."""
        cameras = self.cameras[bisect_left(self.times, start_s) : bisect_right(self.times, end_s)]
        shift = sum(np.abs(moved(self.box, camera) - self.box).max() for camera in cameras if camera is not STILL)
        return bool(shift > 0.3 * boxes.sides(self.box).max())

    def jitter(self, t: float) -> Array:
        """How far the box at `t` is from a smooth course, as strides and the detector's noise make it."""
        times, path = self.steady(t - 2 * SMOOTHING_S, t + 2 * SMOOTHING_S)
        if len(times) < 4:
            return np.zeros(4)
        # The weighted straight line through the boxes, at `t`.
        lags = times - t
        weights = np.exp(-((lags / SMOOTHING_S) ** 2) / 2)
        shares = weights * (weights @ lags**2 - lags * (weights @ lags))
        course = shares @ path / shares.sum()
        box = path[np.abs(lags).argmin()]
        most = MOST_JITTER * boxes.sides(box)[0] if times[0] <= t <= times[-1] else 0
        return np.asarray(np.clip(box - course, -most, most))

    def box_at(self, t: float) -> Array:
        after = bisect_left(self.times, t)
        if after in (0, len(self.times)):
            return self.path[min(after, len(self.path) - 1)]
        share = (t - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return np.asarray(self.path[after - 1] + share * (self.path[after] - self.path[after - 1]))

    def forget(self, before_s: float) -> None:
        old = min(bisect_left(self.times, before_s), len(self.times) - 1)
        del self.times[:old], self.path[:old], self.cameras[:old]
