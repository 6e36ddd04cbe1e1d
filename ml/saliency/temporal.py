"""The time block (sections 3.1 to 3.4): shots, camera cancellation, flow, frame difference and the saliency map."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.saliency.lucas_kanade import lucas_kanade
from ml.settings.saliency import StageSettings
from ml.video.picture import Image, Size
from ml.vision.camera_motion import STILL
from ml.vision.motion import MotionMeter, dis_flow
from ml.vision.runtime import Array

# Noise and compression alone move a still picture by less than this, in pixels and in grey levels.
LEAST_FLOW, LEAST_DIFFERENCE = 0.25, 4.0
BLACK = 16  # the brightest that the bars beside a letterboxed picture are


@dataclass(frozen=True)
class Change:
    """What moved since the picture before, at the place where it is now."""

    cut: bool  # the first picture of a shot
    step_s: float
    camera: Array  # its movement, if that was cancelled
    flow: Array
    saliency: Array
    noise: float  # the saliency that a still scene can reach


class TimeBlock:
    def __init__(self, size: Size, settings: StageSettings) -> None:
        estimate = dis_flow() if settings.flow == "dis" else lucas_kanade
        # Measured backwards, the flow lies on the newer picture, which is the one that is segmented.
        self._meter = MotionMeter(size, size, lambda before, after: -estimate(after, before))
        self._size, self._settings = size, settings
        self._before: Image | None = None

    def see(self, t: float, grey: Image) -> Change:
        motion = self._meter.measure(t, grey)
        camera, flow = motion.camera, motion.flow
        if not self._settings.cancel_camera:
            camera, flow = STILL, flow + camera_flow(camera, self._size)
        before, self._before = grey if self._before is None or motion.cut else self._before, grey
        powers = self._settings.flow_power, self._settings.difference_power
        difference = frame_difference(before, grey, camera)
        difference[difference <= LEAST_DIFFERENCE] = 0  # flow on a blank wall is a guess, and would magnify this
        saliency = saliency_map(cv2.magnitude(*cv2.split(flow)), difference, *powers)
        noise = LEAST_FLOW ** powers[0] * LEAST_DIFFERENCE ** powers[1]
        return Change(motion.cut, motion.step_s, camera, flow, saliency, noise)


def frame_difference(before: Image, grey: Image, camera: Array) -> Array:
    """Black bars do not move with the scene. They, and what has only just come into view, count as unchanged."""
    if camera is STILL:
        return cv2.absdiff(grey, before).astype(np.float32)
    left, top, width, height = cv2.boundingRect((grey > BLACK).astype(np.uint8))
    within_bars = np.zeros_like(grey)
    within_bars[top + 1 : top + height - 1, left + 1 : left + width - 1] = 255
    aligned, was_within = (cv2.warpAffine(image, camera, grey.shape[::-1]) for image in (before, within_bars))
    return np.asarray(cv2.absdiff(grey, aligned) * (np.minimum(within_bars, was_within) == 255), np.float32)


def saliency_map(flow: Array, difference: Array, flow_power: float, difference_power: float) -> Array:
    """Equation 9, from the length of the flow."""
    saliency: Array = flow**flow_power * difference**difference_power
    return saliency


def camera_flow(camera: Array, size: Size) -> Array:
    """The flow that a camera's move gives to a still scene."""
    return cv2.transform(np.indices(size, np.float32).T, camera - STILL)
