"""The salient region, and the silhouette around it (section 3.5)."""

import cv2
import numpy as np

from ml.saliency import regions
from ml.saliency.temporal import Change
from ml.video.picture import Image
from ml.vision import boxes
from ml.vision.runtime import Array

SALIENT_SHARE = 0.1  # of the map's peak. The map is a product, so a third of the flow and of the contrast is this.
PART_SHARE = 0.15  # of the strongest moving part; the other arm has more, and a rustling bush less
# A limb stops at each turn, so the region remembers where the motion was. This is the time in which that halves.
MEMORY_S = 0.25
WINDOW_GROWTH = 1.5
LEAST_WINDOW = 12  # pixels; less shows no shape


class SalientRegion:
    """Follows where the motion is, from one picture to the next."""

    def __init__(self) -> None:
        self._heat: Array | None = None

    def see(self, change: Change) -> tuple[Image, Image]:
        """The mask of what moves now, and that of all the ground that the motion has lately covered."""
        heat = now = cv2.GaussianBlur(change.saliency, (5, 5), 0)
        if self._heat is not None and not change.cut:
            carried = cv2.warpAffine(self._heat, change.camera, heat.shape[::-1])
            heat = np.maximum(now, carried * 0.5 ** (change.step_s / MEMORY_S))
        self._heat = heat
        region = regions.heaviest_parts(_salient(heat, change.noise), heat, PART_SHARE)
        return _salient(now * region, change.noise), region


def _salient(saliency: Array, noise: float) -> Image:
    return regions.closed((saliency > max(noise, SALIENT_SHARE * saliency.max())).astype(np.uint8), 2)


def window_around(region: Image) -> tuple[int, int, int, int]:
    """The only part of the picture that the later stages look at. It is never thin, to take in the body by an arm."""
    left, top, width, height = cv2.boundingRect(region)
    sides = np.array([width, height])
    box = boxes.around((left, top) + sides / 2, np.maximum(WINDOW_GROWTH * sides, max(width, height, LEAST_WINDOW)))
    x1, y1, x2, y2 = boxes.clipped(box, (region.shape[1], region.shape[0])).round().astype(int).tolist()
    return x1, y1, x2, y2


def silhouette(grey: Image, moving: Image) -> Image:
    """What moves, with whatever is enclosed by the edges that touch it: the parts of the body that keep still."""
    gradient = cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    _, edges = cv2.threshold(cv2.convertScaleAbs(gradient, alpha=0.25), 0, 1, cv2.THRESH_OTSU)
    return regions.heaviest_parts(regions.filled(regions.closed(np.asarray(edges, np.uint8) | moving)), moving, 0)
