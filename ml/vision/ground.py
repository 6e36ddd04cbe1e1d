"""Speed over the ground: measured where the camera is calibrated, otherwise estimated from the size of the body."""

import cv2
import numpy as np

from ml.calibration import Calibration
from ml.video.picture import Size
from ml.vision import boxes
from ml.vision.runtime import Array

BODY_M = 1.75
FOCAL_LENGTH = 1.2  # in picture widths, between a phone's and a street camera's
LEAST_SPAN_S = 0.2
FASTEST_KMH = 40.0
KMH = 3.6


def feet(box: Array) -> Array:
    return np.stack([(box[..., 0] + box[..., 2]) / 2, box[..., 3]], axis=-1)


def to_working(pixels: object, calibration: Calibration, shown: Size, working: Size) -> Array:
    return np.asarray(np.array(pixels, float) * np.divide(working, calibration.size or shown))


def _slope(times: Array, values: Array) -> Array:
    offsets = times - times.mean()
    return np.asarray(offsets @ values / (offsets @ offsets))


class GroundPlane:
    """From working pixels to metres, through the lens model and a homography fitted to the ground points."""

    def __init__(self, calibration: Calibration, shown: Size, working: Size) -> None:
        self._calibration = calibration
        self._scale = to_working((1, 1), calibration, shown, working)
        pixels = self._undistorted(np.array([point.pixel for point in calibration.points]))
        homography, _ = cv2.findHomography(pixels, np.array([point.metres for point in calibration.points]))
        self._homography = homography * np.sign(homography[2] @ (*pixels.mean(0), 1))

    def metres(self, points: Array) -> Array | None:
        """None when a point is above the horizon, and so not on the ground."""
        ground = np.c_[self._undistorted(points / self._scale), np.ones(len(points))] @ self._homography.T
        return ground[:, :2] / ground[:, 2:] if (ground[:, 2] > 0).all() else None

    def speed_kmh(self, times: Array, path: Array) -> float | None:
        metres = self.metres(feet(path)) if len(times) and times[-1] - times[0] >= LEAST_SPAN_S else None
        return None if metres is None else _plausible(_slope(times, metres))

    def _undistorted(self, pixels: Array) -> Array:
        if self._calibration.distortion is None:
            return pixels
        matrix, distortion = np.array(self._calibration.camera_matrix), np.array(self._calibration.distortion)
        return cv2.undistortPoints(pixels[:, None].astype(float), matrix, distortion, P=matrix)[:, 0]


class BodyScale:
    """Takes a body to be BODY_M long. Movement away from the camera shows as the body shrinking.

    A box's height is noisy, but on flat ground it follows from how low the feet are in the picture. That relation
    is learned from everybody who walks through the shot.
    """

    def __init__(self, size: Size) -> None:
        self._focal_length = FOCAL_LENGTH * max(size)
        self._moments = np.zeros((3, 3))

    def learn(self, upright: Array) -> None:
        row = np.array([1, upright[3], upright[3] - upright[1]])
        self._moments += np.outer(row, row)

    def speed_kmh(self, times: Array, path: Array, length: float, upright: bool) -> float | None:
        """`length` is the body's, in pixels; `upright` says that the boxes hold a whole, upright body."""
        if not len(times) or times[-1] - times[0] < LEAST_SPAN_S:
            return None
        x1, y1, x2, y2 = _slope(times, path)
        # Swinging an arm or bending moves one edge of the box. Going somewhere moves both.
        across, down = _shared(x1, x2), _shared(y1, y2)
        if upright:
            growth = self._growth()
            # The top of the head is left out of it, because it drops whenever somebody stoops.
            down = max(abs(down), abs(y2 * growth) * self._focal_length / length)
        return _plausible(np.array([across, down]) * BODY_M / length)

    def _growth(self) -> float:
        """Pixels of height gained for each pixel that the feet move down. Near 0 until the shot has shown otherwise."""
        count = self._moments[0, 0]
        if count < 3:
            return 0.0
        mean = self._moments[0] / count
        spread = self._moments / count - np.outer(mean, mean)
        return float(np.clip(spread[1, 2] / (spread[1, 1] + (0.05 * mean[2]) ** 2), 0, 2))


def _shared(one: float, other: float) -> float:
    mean = (one + other) / 2
    return 0.0 if one * other <= 0 else float(np.sign(mean) * min(abs(mean), 2 * min(abs(one), abs(other))))


def _plausible(metres_per_s: Array) -> float | None:
    speed_kmh = KMH * float(np.linalg.norm(metres_per_s))
    return speed_kmh if speed_kmh <= FASTEST_KMH else None


def is_whole(box: Array, size: Size) -> bool:
    """Whether no part of the body is cut off by the edge of the picture."""
    margin = 0.01 * boxes.sides(box)[1] + 1
    return bool((box[:2] > margin).all() and (box[2:] < np.subtract(size, margin)).all())
