"""The local-binary-fitting active contour of Li, Kao, Gore and Ding (section 3.6).

Around every point, the grey levels inside and outside the contour are each fitted by one value, so uneven light does
not matter. The energy is the misfit plus the contour's length. A step refits, then gives each pixel its cheaper side.
"""

import cv2
import numpy as np

from ml.video.picture import Image
from ml.vision.runtime import Array

FIT_SIGMA = 3.0  # pixels, as in Li's paper
LENGTH_SIGMA = 1.0
LENGTH_WEIGHT = 0.002  # a contrast under about a twentieth of the grey range does not pay for a bend in the contour
LEAST_SUPPORT = 0.01  # with less of one side nearby, there is nothing to fit it to, and the pixel keeps its side


def active_contour(grey: Image, start: Image, steps: int) -> Image:
    """The mask that `start` settles into."""
    levels, inside = grey.astype(np.float32) / 255, start.astype(np.float32)
    local_mean = _local(levels)
    for _ in range(steps):
        support, total = _local(inside), _local(inside * levels)
        inner = total / np.maximum(support, 1e-6)
        outer = (local_mean - total) / np.maximum(1 - support, 1e-6)
        near = np.abs(support - 0.5) < 0.5 - LEAST_SUPPORT
        contrast = (inner - outer) * near
        misfit = _local(contrast * (inner + outer)) - 2 * levels * _local(contrast)  # inside's, less outside's
        length = 1 - 2 * cv2.GaussianBlur(inside, (0, 0), LENGTH_SIGMA)
        before, inside = inside, np.where(near, misfit + LENGTH_WEIGHT * length < 0, inside)
        if np.array_equal(before, inside):
            break
    return inside.astype(np.uint8)


def _local(values: Array) -> Array:
    side = 4 * round(FIT_SIGMA) + 1
    return cv2.GaussianBlur(values, (side, side), FIT_SIGMA)
