"""The camera's own movement, taken from the densest cluster of flow vectors."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from ml.video.picture import Image
from ml.vision.runtime import Array

STILL = np.eye(2, 3)
SPACING = 12
LEAST_TEXTURE = 1.0  # grey levels a pixel; flow on a blank wall is a guess
STILL_PIXELS = 0.12
# A person who fills the picture can outnumber the background, but cannot make this much of it stand still.
STILL_SHARE = 0.3
CLUSTER_PIXELS = 0.5
MOST_TRIED = 64  # as the middle of the cluster


def camera_motion(grey: Image, flow: Array) -> Array:
    """The 2 by 3 matrix that takes a background point in `grey` to its place in the next picture."""
    grid = np.s_[SPACING // 2 :: SPACING, SPACING // 2 :: SPACING]
    edges = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), (7, 7))
    textured = edges[grid] > 3 * LEAST_TEXTURE
    vectors = flow[grid][textured]
    if len(vectors) < 12 or np.mean(np.linalg.norm(vectors, axis=1) < STILL_PIXELS) > STILL_SHARE:
        return STILL
    radius = CLUSTER_PIXELS + 0.1 * np.median(np.linalg.norm(vectors, axis=1))
    tried = vectors[:: 1 + len(vectors) // MOST_TRIED]
    densest = tried[np.count_nonzero(cdist(tried, vectors, "sqeuclidean") <= radius**2, axis=1).argmax()]
    # A zoom or a roll spreads the background's vectors out, so the cluster is widened and fitted.
    near = np.linalg.norm(vectors - densest, axis=1) < 6 * radius
    points = (np.argwhere(textured)[near, ::-1] * SPACING + SPACING // 2).astype(np.float32)
    if len(points) >= 6:
        fitted, _ = cv2.estimateAffinePartial2D(points, points + vectors[near], ransacReprojThreshold=radius / 2)
        if fitted is not None:
            return fitted
    return np.column_stack([np.eye(2), densest])


def moved(points: Array, camera: Array) -> Array:
    """Points, or boxes, after a camera move."""
    if camera is STILL:
        return points
    after: Array = points.reshape(-1, 2) @ camera[:, :2].T + camera[:, 2]
    return after.reshape(points.shape)
