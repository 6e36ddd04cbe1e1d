"""Colour segmentation by minimum cross entropy (section 3.7)."""

import numpy as np

from ml.video.picture import Image
from ml.vision.runtime import Array

BINS = 32  # for each channel; few enough to try every choice of thresholds
BIN_WIDTH = 256 // BINS
# About half of what changes is background just uncovered, so a colour must be this much commoner there than outside.
FOREGROUND_ODDS = 1.5


def cross_entropy_thresholds(channel: Image, count: int) -> list[int]:
    """The first level of each class but the darkest, such that the classes' means stand best for their pixels.

    The cross entropy is a constant less the sum of m log(m / n) over the classes, where n is a class's pixels and m
    their total level. Being a sum, it is minimised exactly by adding one class at a time.
    """
    histogram = np.bincount(channel.ravel() // BIN_WIDTH, minlength=BINS)
    pixels, levels = np.zeros((2, BINS + 1))
    pixels[1:], levels[1:] = histogram.cumsum(), (histogram * (np.arange(BINS) + 0.5)).cumsum()
    n, m = pixels - pixels[:, None], levels - levels[:, None]  # of the class from a row's bin up to a column's
    gain = np.where(n >= 0, m * np.log(np.maximum(m, 1e-9) / np.maximum(n, 1e-9)), -np.inf)
    best, starts = gain[0], []
    for _ in range(count):
        totals = best[:, None] + gain
        best = totals.max(0)
        starts.append(totals.argmax(0))
    edges = [BINS]
    for start in reversed(starts):
        edges.append(int(start[edges[-1]]))
    return sorted(edge * BIN_WIDTH for edge in edges[1:])


def colour_classes(rgb: Image, thresholds: int) -> Array:
    """A number for each pixel, which is the same for pixels that no threshold of any channel separates."""
    classes = np.zeros(rgb.shape[:2], np.intp)
    for channel in rgb.transpose(2, 0, 1):
        table = np.digitize(np.arange(256), cross_entropy_thresholds(channel, thresholds))
        classes = classes * (thresholds + 1) + table[channel]
    return classes


def colour_segment(classes: Array, moving: Image, outer: Image) -> Image:
    """The pixels whose class of colour is commoner in the moving part than in the outer part (section 5.1)."""

    def shares(mask: Image) -> Array:
        counts = np.bincount(classes[mask > 0], minlength=classes.max() + 1)
        return np.asarray(counts / max(counts.sum(), 1))

    return np.asarray((shares(moving) > FOREGROUND_ODDS * shares(outer))[classes], np.uint8)
