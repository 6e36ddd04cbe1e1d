"""Showing thermal and dark footage to networks that were trained on photographs."""

import cv2
import numpy as np

from ml.types import CameraType
from ml.video.picture import Image
from ml.vision.detector import Found

COLOUR, GREY, INVERTED = "colour", "grey", "inverted"
FALSE_COLOUR_VIEWS = [GREY, INVERTED, COLOUR]
DIM_LEVEL = 45
LIFTED_LEVEL = 90
MONOCHROME_SPREAD = 12
# A palette is a line through the colour cube, and a vivid one. A photograph's vivid colours fill far more of it.
VIVID_SPREAD = 110
LEAST_VIVID_SHARE = 0.02
LEAST_PALETTE_HUES = 4
PALETTE_THICKNESS = 22
DECIDING_SCORE = 3.0


def render(rgb: Image, view: str) -> Image:
    if view == COLOUR:
        return rgb
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.cvtColor(255 - grey if view == INVERTED else grey, cv2.COLOR_GRAY2RGB), np.uint8)


def is_dim(rgb: Image) -> bool:
    return bool(rgb[::8, ::8].mean() < DIM_LEVEL)


def lifted(rgb: Image) -> Image:
    """A dim picture with its shadows raised. Any other is returned as it is."""
    if not is_dim(rgb):
        return rgb
    gamma = round(np.log(LIFTED_LEVEL / 255) / np.log(max(rgb[::8, ::8].mean(), 5) / 255), 1)
    return np.asarray(cv2.LUT(rgb, np.round(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)), np.uint8)


def _candidates(rgb: Image, camera: CameraType) -> list[str]:
    pixels = cv2.resize(rgb, (96, 72), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    spread = np.ptp(pixels, axis=1)
    if camera != "rgb" and np.percentile(spread, 98) < MONOCHROME_SPREAD:
        return [GREY, INVERTED]
    if camera == "thermal" or (camera == "auto" and _is_false_colour(pixels[spread > VIVID_SPREAD], len(pixels))):
        return FALSE_COLOUR_VIEWS
    # In the dark, colour is mostly noise.
    return [GREY, COLOUR] if is_dim(rgb) else [COLOUR]


def _is_false_colour(vivid: Image, pixels: int) -> bool:
    """In a palette each hue has one brightness, and there are many hues."""
    if len(vivid) < LEAST_VIVID_SHARE * pixels:
        return False
    hue = cv2.cvtColor(vivid[None], cv2.COLOR_RGB2HSV)[0, :, 0] // 10
    groups = [vivid[hue == each] for each in np.unique(hue) if np.mean(hue == each) > 0.03]
    return (
        len(groups) >= LEAST_PALETTE_HUES and np.median([group.std(0).mean() for group in groups]) < PALETTE_THICKNESS
    )


class ViewChooser:
    """Tries each view that could suit the picture, until one has shown people clearly enough to be kept."""

    def __init__(self, camera: CameraType) -> None:
        self._camera = camera
        self._scores: dict[str, float] = {}
        self.view = COLOUR
        self.dim = self._false_colour = False

    @property
    def thermal(self) -> bool:
        return self._false_colour or self.view == INVERTED or self._camera == "thermal"

    def to_try(self, rgb: Image) -> list[str]:
        candidates = _candidates(rgb, self._camera)
        self.dim, self._false_colour = is_dim(rgb), candidates == FALSE_COLOUR_VIEWS
        if self.view in candidates and self._scores.get(self.view, 0) >= DECIDING_SCORE:
            return [self.view]
        return candidates

    def choose(self, found: dict[str, Found]) -> Found:
        if len(found) > 1:
            for view, each in found.items():
                self._scores[view] = self._scores.get(view, 0) + (each.people[0].score ** 4 if each.people else 0)
        # Earlier views are the likelier ones, so a later one has to be clearly better.
        self.view = max(found, key=lambda view: self._scores.get(view, 0) - 0.4 * list(found).index(view))
        return found[self.view]
