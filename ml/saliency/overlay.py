"""A scene's saliency map and contour as the result holds them: a few hundred bytes."""

import cv2
import numpy as np

from ml.saliency.points import outline
from ml.saliency.stages import Scene
from ml.types import Saliency
from ml.video.picture import Size, fit
from ml.vision.runtime import Array

MOST_CELLS = 300
CONTOUR_ERROR = 0.004  # of the contour's length, which leaves about 25 corners
FAINTEST_PEAK = 20  # times the noise, so that a flicker is not drawn as brightly as a stride


def overlay_of(scene: Scene, displayed: Size) -> Saliency | None:
    if not scene.region.any():
        return None
    scale = np.divide(displayed, scene.region.shape[::-1])
    left, top, width, height = cv2.boundingRect(scene.region)
    saliency = scene.change.saliency[top : top + height, left : left + width]
    size = fit((width, height), min(MOST_CELLS, width * height), 1)
    cells = cv2.resize(saliency, size, interpolation=cv2.INTER_AREA)
    digits = (9 * np.sqrt(cells / max(cells.max(), FAINTEST_PEAK * scene.change.noise))).round().astype(int)
    corners: Array = np.empty((0, 2))
    if scene.figure.any():
        border = outline(scene.figure)
        corners = cv2.approxPolyDP(border, CONTOUR_ERROR * len(border), closed=True)[:, 0]
    return Saliency(
        box=(np.tile(scale, 2) * (left, top, left + width, top + height)).round().astype(int).tolist(),
        map=["".join(map(str, row)) for row in digits.tolist()],
        contour=((corners + 0.5) * scale).round().astype(int).tolist(),
    )
