"""The paper's figure 1, from a picture to the segmented figure and the features of its key points."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.saliency.points import CENTRE, MIRRORED, body_points, centroid, contour_points
from ml.saliency.silhouette import SalientRegion
from ml.saliency.spatial import segment
from ml.saliency.temporal import Change, TimeBlock
from ml.settings.saliency import Points, StageSettings
from ml.video.picture import Image, Size, fit
from ml.vision.runtime import Array

LEAST_SIDE = 32  # that DIS accepts


@dataclass(frozen=True)
class Scene:
    """One picture, at the working size."""

    change: Change
    region: Image  # the mask of the salient region
    figure: Image  # the mask of the body that moves in it


def working_size(picture: Size, settings: StageSettings) -> Size:
    """Tiny pictures are enlarged, up to twice each way, because flow is found in patches that would hide a limb."""
    width, height = fit(picture, min(settings.picture_height**2 * 4 // 3, 4 * picture[0] * picture[1]), 8)
    return max(width, LEAST_SIDE), max(height, LEAST_SIDE)


class Stages:
    """For one clip. Give it the pictures in order, at `size`."""

    def __init__(self, picture: Size, settings: StageSettings) -> None:
        self.size, self._settings = working_size(picture, settings), settings
        self._time, self._region = TimeBlock(self.size, settings), SalientRegion()

    def see(self, t: float, rgb: Image) -> Scene:
        change = self._time.see(t, np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8))
        moving, region = self._region.see(change)
        return Scene(change, region, segment(rgb, moving, region, self._settings))


def point_features(scene: Scene, kind: Points) -> Array:
    """A row for each key point: x and y from the figure's centre, in picture heights, and its motion in those a second.

    A missing point is zeros.
    """
    if not scene.figure.any():
        return np.zeros((len(MIRRORED[kind]), 4), np.float32)
    points = body_points(scene.figure) if kind == "body" else contour_points(scene.figure)
    origin = points[CENTRE] if kind == "body" else centroid(scene.figure)
    present = np.isfinite(points[:, :1])
    points = np.nan_to_num(points).astype(np.float32)
    motion = cv2.remap(scene.change.flow, points[None], None, cv2.INTER_LINEAR)[0]
    features = np.hstack([points - origin, motion / max(scene.change.step_s, 1e-3)]) * present / len(scene.figure)
    return np.asarray(features, np.float32)
