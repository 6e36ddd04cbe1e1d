"""The spatial block (sections 3.5 to 3.7): silhouette, active contour, colours, and their intersection."""

import cv2
import numpy as np

from ml.saliency import regions
from ml.saliency.active_contour import active_contour
from ml.saliency.colours import colour_classes, colour_segment
from ml.saliency.silhouette import silhouette, window_around
from ml.settings.saliency import StageSettings
from ml.video.picture import Image, Size, fit


def segment(rgb: Image, moving: Image, region: Image, settings: StageSettings) -> Image:
    """The mask of the one figure that moves most. It is empty if there is none."""
    figure = np.zeros_like(moving)
    if not moving.any():
        return figure
    x1, y1, x2, y2 = window_around(region)
    window, size = np.s_[y1:y2, x1:x2], (x2 - x1, y2 - y1)
    small = fit(size, min(settings.window_side**2, size[0] * size[1]), 1)
    found = _segment_window(_resized(rgb[window], small), _resized(moving[window], small), settings)
    figure[window] = cv2.resize(found, size, interpolation=cv2.INTER_LINEAR)
    return figure


def _segment_window(rgb: Image, moving: Image, settings: StageSettings) -> Image:
    grey = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
    shape, classes = silhouette(grey, moving), colour_classes(rgb, settings.colour_thresholds)
    # The contour sees only nearby grey levels, so a start on the wrong side of an edge would keep the background.
    start = shape & colour_segment(classes, moving, 1 - shape)
    within_contour = regions.filled(active_contour(grey, start, settings.contour_steps))
    by_colour = colour_segment(classes, moving & within_contour, 1 - (shape | within_contour))
    return regions.heaviest_parts(regions.filled(regions.closed(within_contour & by_colour)), moving, 1)


def _resized(image: Image, size: Size) -> Image:
    """By exact averages, which a mask's thin limbs need."""
    shrinking = size[0] < image.shape[1]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC), np.uint8)
