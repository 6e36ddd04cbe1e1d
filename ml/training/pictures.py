"""Frames for a backbone: reading them, with or without the saliency step, and the papers' augmentation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from ml.saliency.preprocessing import Focus, Preprocessing
from ml.settings.backbones import BackboneSettings
from ml.training.design import Step
from ml.video.picture import Image, Picture, Size
from ml.vision.runtime import Array

MOST_ZOOM = 1.25  # a crop keeps at least four fifths of each side
MOST_SHIFT = 0.04  # of a side, beyond where the crop could lie


@dataclass(frozen=True)
class Seen:
    t: float
    image: Image  # the whole picture, squeezed into a square, so that nothing at its sides goes unseen
    focus: Focus | None

    @property
    def rgb(self) -> Image:
        return self.focus.rgb(self.image) if self.focus else self.image


def follow_pictures(size: Size, settings: BackboneSettings) -> Callable[[Picture], Step]:
    saliency = Preprocessing(size) if settings.saliency else None

    def read(picture: Picture) -> Step:
        focus = saliency.see(picture) if saliency else None
        return Step(Seen(picture.t, picture.rgb((settings.size, settings.size)), focus), cut=bool(focus and focus.cut))

    return read


@dataclass(frozen=True)
class View:
    """A crop, a translation and a flip, the same for every frame and flow field of a window."""

    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)  # of a side
    flip: bool = False

    @classmethod
    def chosen(cls, augment: Generator | None, settings: BackboneSettings) -> Self:
        if not augment:
            return cls()
        zoom = augment.uniform(1, MOST_ZOOM)
        x, y = augment.uniform(-1, 1, 2) * ((zoom - 1) / 2 + MOST_SHIFT)
        return cls(zoom, (x, y), settings.mirror and augment.random() < 0.5)

    def picture(self, image: Array, side: int) -> Array:
        image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
        if self == View():
            return image
        middle = (side - 1) / 2
        offset = middle - middle * self._scales + side * np.array(self.shift)
        matrix = np.column_stack([np.diag(self._scales), offset])
        return cv2.warpAffine(image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)

    def flow(self, field: Array, side: int) -> Array:
        """The vectors turn and grow with the picture."""
        return np.asarray(self.picture(field, side) * self._scales.astype(np.float32))

    @property
    def _scales(self) -> Array:
        return np.array([-self.zoom if self.flip else self.zoom, self.zoom])
