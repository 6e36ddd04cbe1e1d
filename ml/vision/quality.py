"""Stretches of a clip in which nothing can be judged."""

import cv2
import numpy as np

from ml.types import Gap
from ml.video.picture import Image

# Grey levels. The top of the range is used, so that a torch beam or one warm body makes a picture usable.
DARKEST_HIGHLIGHT = 20
FAINTEST_EDGE = 1.7
TOP_SHARE = 0.002
LEAST_GAP_S = 0.5
INNER = np.s_[4:-4:2, 4:-4:2]


def unusable(grey: Image) -> str | None:
    if np.mean(grey[::2, ::2] >= DARKEST_HIGHLIGHT) < TOP_SHARE:
        return "too dark to judge"
    # Most pictures show enough edges in a band across their middle.
    band, wanted = grey[len(grey) * 2 // 5 : len(grey) * 3 // 5], TOP_SHARE * grey[INNER].size
    return None if _edges(band) >= wanted or _edges(grey) >= wanted else "too blurred to judge"


def _edges(grey: Image) -> int:
    # Smoothing first keeps a sensor's noise from passing for detail.
    edges = cv2.Laplacian(cv2.GaussianBlur(grey.astype(np.float32), (7, 7), 1.2), cv2.CV_32F)
    return int(np.count_nonzero(np.abs(edges[INNER]) >= FAINTEST_EDGE))


class QualityGaps:
    def __init__(self) -> None:
        self._gaps: list[Gap] = []

    def note(self, start_s: float, end_s: float, cause: str | None) -> None:
        if cause and self._gaps and self._gaps[-1]["cause"] == cause and start_s - self._gaps[-1]["end_s"] < 0.1:
            self._gaps[-1] = Gap(start_s=self._gaps[-1]["start_s"], end_s=end_s, cause=cause)
        elif cause:
            self._gaps.append(Gap(start_s=start_s, end_s=end_s, cause=cause))

    def found(self, clip_s: float) -> list[Gap]:
        """A flash or a jolt hides nothing worth reporting, unless it is most of the clip."""
        return [gap for gap in self._gaps if gap["end_s"] - gap["start_s"] >= min(LEAST_GAP_S, clip_s / 2)]
