"""What differs from the empty scene. With a fixed camera this finds the people that the detector does not."""

import cv2
import numpy as np

from ml.video.picture import Image, Size, fit, resized
from ml.vision import boxes
from ml.vision.runtime import Array

PIXELS = 320 * 240
LEAST_DIFFERENCE = 22
LEAST_BLOB_PIXELS = 60
# More change than this is the light or the camera, not people.
MOST_CHANGED_SHARE = 0.4
DRIFTED_SHARE = 0.03  # the same, when flow says that the camera has moved
EMPTY_SHARE, CHANGED_SHARE, OCCUPIED_SHARE = 0.05, 0.2, 0.3  # of a box
# How far an outline fades around a hole. It fades somewhat around plain clothes in front of a patterned carpet, too.
HOLE, HOLE_ON_SOMEBODY = 0.5, 0.3
LEARN_S = 1.0
ABSORB_S = 8.0
MOST_DRIFT_PIXELS = 1.5


class Foreground:
    """Boxes are in working pixels."""

    def __init__(self, size: Size) -> None:
        self._size = fit(size, min(PIXELS, size[0] * size[1]))
        self._scale = boxes.at_both_corners(np.divide(self._size, size))
        shape = self._size[::-1]
        self._background = np.zeros((*shape, 3), np.float32)
        self._now = self._background
        self._known = np.zeros(shape, bool)
        self._mask = np.zeros(shape, np.uint8)

    def blobs(self, rgb: Image, drift: float, people: Array) -> list[Array]:
        """The boxes of what has changed, largest first.

        `drift` is how far the camera has moved since the last call, and `people` are where somebody is expected.
        """
        self._now = cv2.GaussianBlur(resized(rgb, self._size), (3, 3), 0).astype(np.float32)
        self._mask[:] = 0
        known = self._known[::4, ::4]
        if not known.any():
            return []
        gain = np.median((self._now[::4, ::4][known] + 8) / (self._background[::4, ::4][known] + 8), axis=0)
        self._background *= gain.astype(np.float32)
        difference = np.maximum.reduce(cv2.split(cv2.absdiff(self._now, self._background))) * self._known
        changed = (difference > max(LEAST_DIFFERENCE, 5 * np.median(difference[::4, ::4]))).astype(np.uint8)
        if changed.mean() > (MOST_CHANGED_SHARE if drift * self._scale[0] < MOST_DRIFT_PIXELS else DRIFTED_SHARE):
            self._known[:] = False
            return []
        self._mask[:] = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        joined = cv2.morphologyEx(self._mask, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
        found = []
        for label in np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:20] + 1:
            x, y, width, height, pixels = stats[label]
            place = np.s_[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2]
            if pixels < LEAST_BLOB_PIXELS:
                break
            box = np.array([x, y, x + width, y + height]) / self._scale
            on_somebody = boxes.inside(box, people).sum() > OCCUPIED_SHARE
            if self._has_left(place, labels[place] == label, HOLE_ON_SOMEBODY if on_somebody else HOLE):
                np.copyto(self._background[place], self._now[place], where=(labels[place] == label)[..., None])
                self._mask[place][labels[place] == label] = 0
            else:
                found.append(box)
        return found

    def is_changed(self, box: Array) -> bool:
        return self._share(box) > CHANGED_SHARE

    def _share(self, box: Array) -> float:
        return float(boxes.patch(self._mask, box * self._scale).mean())

    def is_empty(self, box: Array) -> bool:
        """Whether a box shows just what the empty scene shows there."""
        return bool(boxes.patch(self._known, box * self._scale).mean() > 0.8 and self._share(box) < EMPTY_SHARE)

    def learn(self, people: list[Array], step_s: float) -> None:
        """Take in everything but the people, so that somebody who lies still never becomes background."""
        rate = np.where(self._known, np.minimum(step_s / np.where(self._mask, ABSORB_S, LEARN_S), 1), 1)
        for box in people:
            boxes.patch(rate, boxes.grown(box, 1.1) * self._scale)[:] = 0
        self._background += rate[..., None].astype(np.float32) * (self._now - self._background)
        self._known |= rate > 0

    def _has_left(self, place: tuple[slice, slice], blob: Array, fading: float) -> bool:
        """A change whose outline is in the old picture, and not the new, is the hole left by something that went."""
        kernel = np.ones((3, 3), np.uint8)
        outline = cv2.morphologyEx(blob.astype(np.uint8), cv2.MORPH_GRADIENT, kernel)
        now, before = (
            sum(cv2.mean(cv2.morphologyEx(image[place], cv2.MORPH_GRADIENT, kernel), outline))
            for image in (self._now, self._background)
        )
        return now < fading * before
