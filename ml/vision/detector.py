"""Finding people and cars in pictures."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ml.cache import hub_model
from ml.errors import ModelUnavailable
from ml.types import Device
from ml.video.picture import Image, fit, resized
from ml.vision import boxes
from ml.vision.runtime import Array, Network, Recipe, load_torch, torch_device, uses_cuda

if TYPE_CHECKING:
    from torch import nn

DETR = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
STRIDE = 32
FRAMES_ON_GPU = 8  # looked at in one batch
LEAST_SCORE = 0.2
SURE = 0.85
CLEAR = 0.97
CERTAIN = 0.99  # furniture seldom scores this high as a person
PEOPLE = ("person", "pedestrian")
VEHICLES = ("car", "truck", "bus")
# What the detector tends to call somebody who is lying, huddled or seen from above.
LOOK_ALIKES = ("teddy bear", "dog", "cat", "bird")


@dataclass(frozen=True, eq=False)
class Detection:
    box: Array
    score: float
    doubtful: bool = False  # found in a way that also turns up furniture, so it needs checking before it is believed


@dataclass(frozen=True)
class Question:
    """The network sees `region` of `image`, turned anticlockwise, at about `pixels`."""

    image: Image
    pixels: int
    region: Array
    turns: int = 0

    @property
    def part(self) -> Image:
        return boxes.patch(self.image, self.region)

    def shown(self) -> Image:
        size = fit((self.part.shape[1], self.part.shape[0]), self.pixels, STRIDE)
        return np.rot90(resized(self.part, size), self.turns)


@dataclass(frozen=True)
class Found:
    people: list[Detection]
    look_alikes: list[Detection]
    cars: list[Detection]


def _build() -> "nn.Module":
    from ml.vision.modules import Objects

    return Objects(hub_model(*DETR))


def _dead_leaves() -> Iterator[Array]:
    """Overlapping shapes of all sizes have the statistics of photographs, so quantising needs no real pictures."""
    for seed in range(16):
        random = np.random.default_rng(seed)
        image = np.full((256, 320, 3), 128, np.uint8)
        for radius in 3 / np.sqrt(random.uniform(0.001, 1, 1500)):
            colour = np.clip(random.uniform(0, 255) + random.normal(0, 35, 3), 0, 255)
            place, axes = random.uniform(0, (320, 256)), radius * random.uniform(0.3, (6, 3))
            cv2.ellipse(image, (tuple(place), tuple(axes), random.uniform(0, 180)), colour.tolist(), -1, cv2.LINE_AA)
        yield cv2.GaussianBlur(image, (0, 0), random.uniform(0.3, 1.5))[None]


RECIPE = Recipe("detr-resnet-50-v2", _build, np.zeros((1, 352, 480, 3), np.uint8), (1, 2), _dead_leaves)


def _load_other(folder: Path, device: Device) -> Network:
    """Through torch, because tracing an unknown network can fix the size of its input."""
    from ml.vision.modules import Objects

    try:
        # Left to its own settings, a detector could name an attention kernel to download and run.
        module = Objects(folder, attn_implementation="eager")
    except Exception as error:  # transformers has no one error for a model that it cannot load.
        raise ModelUnavailable(f"The detector cannot be loaded: {str(error).splitlines()[0]}") from error
    return load_torch(module, torch_device(device))


class Detector:
    def __init__(self, device: Device, folder: Path | None = None, sure: float = SURE) -> None:
        """`folder` holds another detector. Its scores are stretched so that `sure` means what SURE does."""
        self._network = _load_other(folder, device) if folder else RECIPE.load(device)
        self._sure = sure
        self.batch = FRAMES_ON_GPU if uses_cuda(device) else 1
        classes = json.loads(((folder or hub_model(*DETR)) / "config.json").read_bytes()).get("id2label", {})
        self._people, self._vehicles, self._look_alikes = (
            [int(number) for number, name in classes.items() if name.casefold() in names]
            for names in (PEOPLE, VEHICLES, LOOK_ALIKES)
        )
        if not self._people:
            raise ModelUnavailable("The detector has no class called person.")

    def find(self, questions: Sequence[Question]) -> list[Found]:
        """Boxes are in the pixels of each question's image. Those shown at one size share a batch."""
        by_size: dict[tuple[int, ...], dict[int, Image]] = defaultdict(dict)
        for index, shown in enumerate(question.shown() for question in questions):
            by_size[shown.shape][index] = shown
        answers: dict[int, tuple[Array, Array]] = {}
        for batch in by_size.values():
            answers |= zip(batch, zip(*self._network(np.stack(list(batch.values()))), strict=True), strict=True)
        return [self._read(question, *answers[index]) for index, question in enumerate(questions)]

    def _read(self, question: Question, scores: Array, found: Array) -> Found:
        height, width = question.part.shape[:2]
        size, middle, extent = (width, height), found[:, :2], found[:, 2:]
        for _ in range(question.turns % 4):
            middle, extent = np.c_[1 - middle[:, 1], middle[:, 0]], extent[:, ::-1]
        origin = boxes.at_both_corners(question.region[:2] // 1)
        xyxy = boxes.clipped(boxes.around(middle * size, extent * size), size) + origin

        def best_first(score: Array, doubtful: bool) -> list[Detection]:
            score = np.interp(score, (0, self._sure, 1), (0, SURE, 1))
            return [
                Detection(xyxy[i], float(score[i]), doubtful) for i in np.argsort(-score) if score[i] >= LEAST_SCORE
            ]

        return Found(
            people=best_first(scores[:, self._people].sum(1), question.turns != 0),
            look_alikes=best_first(scores[:, self._look_alikes].sum(1), True),
            cars=best_first(scores[:, self._vehicles].sum(1), False),
        )
