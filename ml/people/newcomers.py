"""Deciding whether a box that matches no track is a person, or a chair or a heap of clothes."""

from math import inf

from ml.people.body import Glimpse
from ml.people.effort import Allowance
from ml.people.reader import PostureReader
from ml.video.picture import Image
from ml.vision import boxes
from ml.vision.detector import CERTAIN, Detection
from ml.vision.foreground import Foreground
from ml.vision.runtime import Array

UPRIGHT_SHAPE = 1.8
# The chance that a crop shows nobody: under which a doubtful box is believed, a plain one, and one with a skeleton.
CLEAR, PLAUSIBLE, POSSIBLE = 0.05, 0.25, 0.7
LYING = 0.6
MOST_CHECKS = 6
CHECK_EVERY_S = 1.5
REMEMBERED = 30


class Newcomers:
    """One shot's memory of what has turned out to be furniture."""

    def __init__(self, reader: PostureReader, checks: Allowance) -> None:
        self._reader, self._checks = reader, checks
        self._furniture: list[Glimpse] = []
        self._checked_s = -inf

    def is_furniture(self, image: Image, box: Array) -> bool:
        return any(boxes.iou(each.box, box) > 0.4 and each.holds(image, each.box) for each in self._furniture)

    def reject(self, glimpse: Glimpse) -> None:
        self._furniture = [*self._furniture[-REMEMBERED:], glimpse]

    def admit(
        self, t: float, image: Image, detections: list[Detection], foreground: Foreground
    ) -> dict[Detection, dict[str, float] | None]:
        """Those taken for people, each with what its crop was taken for if it had to be checked."""
        admitted: dict[Detection, dict[str, float] | None] = {}
        unsure: list[Detection] = []
        for detection in detections:
            width, height = boxes.sides(detection.box)
            plain = not detection.doubtful and height > UPRIGHT_SHAPE * width and not foreground.is_empty(detection.box)
            if foreground.is_changed(detection.box) or (detection.score > CERTAIN and not detection.doubtful):
                admitted[detection] = None
            elif self.is_furniture(image, detection.box):
                continue
            elif plain:
                admitted[detection] = None
            elif len(unsure) < MOST_CHECKS:
                unsure.append(detection)
        unsure = self._checks.grant(t, unsure, [each for each in unsure if boxes.is_flat(each.box)])
        for detection, look in zip(unsure, self._reader.looks(image, [each.box for each in unsure]), strict=True):
            if look["nobody"] < (CLEAR if detection.doubtful else PLAUSIBLE) or (
                look["nobody"] < POSSIBLE and self._reader.has_skeleton(image, detection.box)
            ):
                admitted[detection] = look
            else:
                self.reject(Glimpse.of(t, image, detection.box))
        return admitted

    def admit_lying(self, t: float, image: Image, unsure: list[Detection]) -> dict[Detection, dict[str, float] | None]:
        """The surest of them, if its crop plainly shows somebody lying."""
        if not unsure or t - self._checked_s < CHECK_EVERY_S or self.is_furniture(image, unsure[0].box):
            return {}
        self._checked_s = t
        (look,) = self._reader.looks(image, [unsure[0].box])
        return {unsure[0]: look} if look["lying"] > LYING and look["nobody"] < PLAUSIBLE else {}
