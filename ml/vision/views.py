"""Showing thermal and dark footage to networks that were trained on photographs."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ml.types import CameraType
from ml.video.picture import Image
from ml.vision.detector import Found
from ml.vision.runtime import Array

COLOUR, GREY, INVERTED = "colour", "grey", "inverted"
FALSE_COLOUR_VIEWS = [GREY, INVERTED, COLOUR]
BAR_LEVEL = 3
DIM_LEVEL = 45
LIFTED_LEVEL = 90
MONOCHROME_SPREAD = 12
# A palette is a line through the colour cube, and a vivid one. A photograph's vivid colours fill far more of it.
VIVID_SPREAD = 110
LEAST_VIVID_SHARE = 0.02
LEAST_PALETTE_HUES, MOST_OF_ONE_HUE = 4, 0.6
PALETTE_THICKNESS = 22
DECIDING_SCORE = 3.0


def render(rgb: Image, view: str) -> Image:
    if view == COLOUR:
        return rgb
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.cvtColor(255 - grey if view == INVERTED else grey, cv2.COLOR_GRAY2RGB), np.uint8)


def between_bars(grey: Image) -> Array:
    """The box of the picture itself, where black bars fill it out to another shape."""
    ends = []
    for axis in (0, 1):
        lit = grey.max(axis) > BAR_LEVEL
        bar = min(lit.argmax(), lit[::-1].argmax())
        ends.append((bar, len(lit) - bar))
    return np.array(ends, float).T.ravel()


@dataclass(frozen=True)
class Light:
    """What kind of picture this is."""

    level: float  # its mean
    views: list[str]  # that could suit it, the likeliest first

    @classmethod
    def of(cls, rgb: Image, camera: CameraType) -> Self:
        level = float(rgb[::8, ::8].mean())
        pixels = cv2.resize(rgb, (96, 72), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
        spread = np.ptp(pixels, axis=1)
        if camera != "rgb" and np.percentile(spread, 98) < MONOCHROME_SPREAD:
            return cls(level, [GREY, INVERTED])
        if camera == "thermal" or (camera == "auto" and _is_false_colour(pixels[spread > VIVID_SPREAD], len(pixels))):
            return cls(level, FALSE_COLOUR_VIEWS)
        # In the dark, colour is mostly noise.
        return cls(level, [GREY, COLOUR] if level < DIM_LEVEL else [COLOUR])

    @property
    def dim(self) -> bool:
        return self.level < DIM_LEVEL

    def lifted(self, rgb: Image) -> Image:
        """A dim picture with its shadows raised. Any other is returned as it is."""
        if not self.dim:
            return rgb
        gamma = round(np.log(LIFTED_LEVEL / 255) / np.log(max(self.level, 5) / 255), 1)
        return np.asarray(cv2.LUT(rgb, np.round(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)), np.uint8)


def _is_false_colour(vivid: Image, pixels: int) -> bool:
    """In a palette each hue has one brightness, and there are many hues."""
    if len(vivid) < LEAST_VIVID_SHARE * pixels:
        return False
    hue = cv2.cvtColor(vivid[None], cv2.COLOR_RGB2HSV)[0, :, 0] // 10
    groups = [vivid[hue == each] for each in np.unique(hue) if np.mean(hue == each) > 0.03]
    if max(map(len, groups)) > MOST_OF_ONE_HUE * len(vivid):
        return False
    return (
        len(groups) >= LEAST_PALETTE_HUES and np.median([group.std(0).mean() for group in groups]) < PALETTE_THICKNESS
    )


class ViewChooser:
    """Tries each view that could suit the picture, until one has shown people clearly enough to be kept."""

    def __init__(self) -> None:
        self._scores: dict[str, float] = {}
        self._view = COLOUR

    def to_try(self, light: Light) -> list[str]:
        decided = self._view in light.views and self._scores.get(self._view, 0) >= DECIDING_SCORE
        return [self._view] if decided else light.views

    def choose(self, found: dict[str, Found]) -> str:
        if len(found) > 1:
            for view, each in found.items():
                self._scores[view] = self._scores.get(view, 0) + (each.people[0].score ** 4 if each.people else 0)
        # Earlier views are the likelier ones, so a later one has to be clearly better.
        self._view = max(found, key=lambda view: self._scores.get(view, 0) - 0.4 * list(found).index(view))
        return self._view
