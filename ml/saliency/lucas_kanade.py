"""Lucas-Kanade flow for a whole picture (section 3.3)."""

import cv2
import numpy as np

from ml.video.picture import Image
from ml.vision.runtime import Array

SPACING = 4  # pixels between the points that are solved; the window is wider, so those between add little
WINDOW = (11, 11)
LEVELS = 3  # halvings, which let a window of 11 pixels follow a move of about 40
UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.03)


def lucas_kanade(before: Image, after: Image) -> Array:
    """How far each pixel of `before` moved. Where a window has too little texture to say, the answer is zero."""
    height, width = before.shape
    rows, columns = height // SPACING, width // SPACING
    cells = np.indices((columns, rows)).T.reshape(-1, 2)
    points = ((cells + 0.5) * (width / columns, height / rows) - 0.5).astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=WINDOW, maxLevel=LEVELS, criteria=UNTIL
    )
    vectors = ((moved - points) * found).reshape(rows, columns, 2)
    return np.asarray(cv2.resize(cv2.medianBlur(vectors, 3), (width, height)))
