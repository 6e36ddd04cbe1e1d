"""Key points on a segmented figure (section 3.8), as x and y in its mask's pixels. A missing point is NaN."""

import cv2
import numpy as np

from ml.video.picture import Image
from ml.vision.runtime import Array

CONTOUR_POINTS = 65
BODY_POINTS = (
    *("head", "neck"),
    *("left_shoulder", "left_elbow", "left_hand", "right_shoulder", "right_elbow", "right_hand"),
    "centre",
    *("left_hip", "left_knee", "left_foot", "right_hip", "right_knee", "right_foot"),
)  # left and right are the picture's
CENTRE = BODY_POINTS.index("centre")  # the paper's point 9
# For each kind of points, which of them each becomes in a mirror.
MIRRORED = {
    "contour": [-number % CONTOUR_POINTS for number in range(CONTOUR_POINTS)],
    "body": [0, 1, 5, 6, 7, 2, 3, 4, 8, 12, 13, 14, 9, 10, 11],
}
# Of a standing adult's height, from the top of the head; and to each side of the spine.
NECK_DOWN, HIP_DOWN = 0.16, 0.52
SHOULDER_ACROSS, HIP_ACROSS = 0.11, 0.06
ARM_ACROSS = 0.18  # an arm that is nearer to the spine than this cannot be told from the trunk


def outline(mask: Image) -> Array:
    """The border of the largest part, clockwise."""
    borders, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.asarray(max(borders, key=cv2.contourArea)[::-1, 0], np.float32)


def centroid(mask: Image) -> Array:
    moments = cv2.moments(mask)
    return np.array([moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]])


def contour_points(mask: Image) -> Array:
    """At equal distances, clockwise from the top of the figure above its centre, so that each keeps its meaning."""
    border = outline(mask)
    aside = np.abs(border[:, 0] - centroid(mask)[0])
    start = np.where(aside < aside.min() + 1, border[:, 1] + aside / 2, np.inf).argmin()
    loop = np.concatenate([border[start:], border[: start + 1]])
    along = np.concatenate([[0], np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()])
    wanted = np.linspace(0, along[-1], CONTOUR_POINTS, endpoint=False)
    return np.column_stack([np.interp(wanted, along, loop[:, axis]) for axis in (0, 1)])


def body_points(mask: Image) -> Array:
    """For a whole body seen from the front: its five ends are measured, and the joints follow from its proportions."""
    pixels = np.argwhere(mask)[:, ::-1].astype(float)
    spine = np.median(pixels[:, 0])
    x, y = pixels[:, 0] - spine, pixels[:, 1]
    middle = np.abs(x) <= max(np.abs(x).min(), HIP_ACROSS * np.ptp(y))
    top = y[middle].min()
    height = y.max() - top
    neck_y, hip_y = top + NECK_DOWN * height, top + HIP_DOWN * height

    def limb(root: Array, allowed: Array) -> list[Array]:
        """Its root, its middle joint and its end."""
        if not allowed.any():
            return [root, np.full(2, np.nan), np.full(2, np.nan)]
        part = pixels[allowed]
        reach = np.linalg.norm(part - root, axis=1)
        halfway = np.abs(reach - reach.max() / 2)
        return [root, part[halfway < halfway.min() + 1].mean(0), part[reach.argmax()]]

    arms, legs = [], []
    for side in (-1, 1):
        shoulder = np.array([spine + side * SHOULDER_ACROSS * height, neck_y])
        arms += limb(shoulder, (side * x > ARM_ACROSS * height) & (y < hip_y))
        legs += limb(np.array([spine + side * HIP_ACROSS * height, hip_y]), (side * x >= 0) & (y > hip_y))
    return np.array([(spine, top), (spine, neck_y), *arms, (spine, (neck_y + hip_y) / 2), *legs])
