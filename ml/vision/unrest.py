"""Whether anybody has got anywhere since a look. A rescuer's strokes come back to where they began."""

import cv2
import numpy as np

from ml.vision import boxes
from ml.vision.camera_motion import moved
from ml.vision.motion import Motion, Sample
from ml.vision.runtime import Array

# How long the next look may wait: for what flow cannot follow, for what it can, and when nothing has moved.
SOON_S, LATER_S, CALM_S = 0.39, 0.79, 1.5
CHANGED_LEVELS = 12
# Somebody known has moved when this share of their box has gone one of these shares of their length.
MOVED_SHARE, SHIFTED, TRAVELLED, SUNK = 0.06, 0.05, 0.15, 0.08
# Elsewhere a smaller movement counts, in the pixels of the flow: it may be somebody new, and far away.
STRAY_AREA, STRAY_PIXELS = 30, 1.5
PARALLAX = 0.3  # of the camera's movement, which cancelling leaves in things that are near or far
NEW_VIEW = 0.15  # of the picture's width


class Unrest:
    def __init__(self, looked: Sample) -> None:
        self._since_s, self._grey = looked.t, _halved(looked.grey)
        self._net = np.zeros_like(looked.motion.flow)
        self._corners = self._start = np.array([0, 0, *looked.size], float)

    def add(self, motion: Motion) -> None:
        self._net += motion.flow
        self._corners = moved(self._corners, motion.camera)

    def calls_for_a_look(self, sample: Sample, known: Array, least_s: float) -> bool:
        """`known` are the boxes of the people found at the look."""
        waited_s = sample.t - self._since_s
        return waited_s >= least_s and waited_s >= self._may_wait_s(sample, known)

    def shows_a_fall(self, sample: Sample, known: Array) -> bool:
        """Whether somebody's upper half has sunk towards their feet. Walking towards the camera lowers both."""
        for box in known * boxes.at_both_corners(sample.motion.scale):
            down = boxes.patch(self._net, box)[..., 1]
            upper, feet = down[: (len(down) + 1) // 2].mean(), down[len(down) * 3 // 4 :].mean()
            if upper - max(feet, 0) > SUNK * len(down):
                return True
        return False

    def _may_wait_s(self, sample: Sample, known: Array) -> float:
        scale = boxes.at_both_corners(sample.motion.scale)
        drift = np.abs((self._corners - self._start) * scale).max()
        if drift > NEW_VIEW * sample.grey.shape[1]:
            return SOON_S
        # Flow on a blank wall is a guess, so it counts only where the picture has changed.
        changed = cv2.absdiff(_halved(sample.grey), self._grey) > CHANGED_LEVELS
        across, down = cv2.split(_halved(self._net))
        gone, sunk = ((each * changed - PARALLAX * drift) for each in (cv2.magnitude(across, down), down))
        stray, wait_s = gone > STRAY_PIXELS, CALM_S
        for box in known * scale:
            around, length = boxes.grown(box / 2, 1.3), boxes.sides(box).max()
            travelled, dropped, shifted = (
                np.count_nonzero(boxes.patch(distances, around) > share * length) > MOVED_SHARE * boxes.area(box / 2)
                for distances, share in ((gone, TRAVELLED), (sunk, SUNK), (gone, SHIFTED))
            )
            if travelled or dropped:
                return SOON_S
            wait_s = LATER_S if shifted else wait_s
            boxes.patch(stray, around)[:] = False
        if np.count_nonzero(stray) < STRAY_AREA / 4:
            return wait_s
        # Under a moving camera there is always some.
        return LATER_S if drift > STRAY_PIXELS and len(known) else SOON_S


def _halved(image: Array) -> Array:
    """Flow has no finer detail than this. Its vectors keep their length."""
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
