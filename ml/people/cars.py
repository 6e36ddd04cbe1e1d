"""Cars, tracked the same way as people but numbered apart from them."""

from collections.abc import Iterator, Sequence
from itertools import count

from ml.video.picture import Image
from ml.vision import boxes, tracking
from ml.vision.detector import Detection
from ml.vision.motion import Motion
from ml.vision.runtime import Array
from ml.vision.track import Track

SURE = 0.95
LOST_AFTER_S = 2.0


class Cars:
    def __init__(self) -> None:
        self._ids = count(1)
        self._tracks: list[Track] = []
        self._ended: list[Track] = []

    def carry(self, motion: Motion) -> None:
        for track in self._tracks:
            track.carry(motion)

    def update(self, found: list[Detection], image: Image, recent: Sequence[Motion], people: Array) -> None:
        # From above, the detector can take a person for a car.
        found = [each for each in found if boxes.iou(each.box, people).max(initial=0) < 0.4]
        matched = tracking.match(self._tracks, found, image)
        for track, detection in matched.items():
            tracking.sight(track, detection, image, alone=True)
        lost = [track for track in self._tracks if recent[-1].t - track.seen_s > LOST_AFTER_S]
        self._ended += lost
        self._tracks = [track for track in self._tracks if track not in lost] + [
            tracking.start(self._ids, each, image, recent)
            for each in found
            if each.score >= SURE and each not in matched.values()
        ]

    def end_shot(self) -> None:
        self._ended += self._tracks
        self._tracks = []

    def at(self, t: float) -> Iterator[Track]:
        return (track for track in self._ended + self._tracks if track.times[0] <= t <= track.placed_s)

    def forget(self, before_s: float) -> None:
        self._ended = [track for track in self._ended if track.placed_s >= before_s]
        for track in self._tracks:
            track.forget(before_s)
