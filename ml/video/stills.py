"""Thumbnails of events, taken from the pictures that an analysis is reading anyway.

No seeking and no second decoder is needed, so a thumbnail is right for any file and is there when its event is.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2

from ml.video.decode import Video
from ml.video.picture import Image, Picture, fit

KEEP_EVERY_S = 0.5
KEEP_COUNT = 80
KEPT_PIXELS = 640 * 360
THUMBNAIL_SIDE = 320
# A thumbnail of one person shows this many times their size, and at least this share of the picture.
SURROUNDINGS, LEAST_SHARE = 1.8, 0.3
BOX_BGR = (255, 255, 255)


@dataclass(frozen=True)
class Still:
    t: float
    rgb: Image
    scale: float  # its pixels for one of the clip's

    def thumbnail(self, box: Sequence[int] | None = None) -> bytes:
        """A JPEG of the whole picture, or of the part around `box` with the box drawn."""
        image = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2BGR)
        if box:
            x1, y1, x2, y2 = (round(value * self.scale) for value in box)
            cv2.rectangle(image, (x1, y1), (x2, y2), BOX_BGR)
            height, width = image.shape[:2]
            wanted = max(SURROUNDINGS * (x2 - x1), SURROUNDINGS * (y2 - y1) * 4 / 3, LEAST_SHARE * width)
            image = image[_around((y1 + y2) / 2, wanted * 3 / 4, height), _around((x1 + x2) / 2, wanted, width)]
        if (shrink := THUMBNAIL_SIDE / max(image.shape[:2])) < 1:
            image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()


def _around(centre: float, length: float, limit: int) -> slice:
    length = min(max(round(length), 1), limit)
    start = min(max(round(centre - length / 2), 0), limit - length)
    return slice(start, start + length)


class VideoWithStills(Video):
    """A video that remembers small copies of its latest pictures."""

    def __init__(self, path: Path, fps: float | None = None) -> None:
        super().__init__(path, fps)
        self._stills: deque[Still] = deque(maxlen=KEEP_COUNT)

    def pictures(self, from_s: float = 0.0) -> Iterator[Picture]:
        size = fit(self.size, min(KEPT_PIXELS, self.width * self.height))
        scaler = self.scaler()  # its own, because the pipeline may be using the other in another thread
        due_s = 0.0
        for picture in super().pictures(from_s):
            if picture.t >= due_s:
                self._stills.append(Still(picture.t, replace(picture, scaler=scaler).rgb(size), size[0] / self.width))
                due_s = picture.t + KEEP_EVERY_S
            yield picture

    def still_near(self, t: float, start_s: float, end_s: float) -> Still | None:
        """The remembered picture nearest to `t`. One from outside the span would mislead, so there may be none."""
        inside = [still for still in self._stills.copy() if start_s <= still.t <= end_s]
        return min(inside, key=lambda still: abs(still.t - t), default=None)
