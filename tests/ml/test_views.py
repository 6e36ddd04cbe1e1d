import cv2
import numpy as np
import pytest

from ml.vision.detector import Detection, Found
from ml.vision.views import COLOUR, GREY, INVERTED, Light, ViewChooser, between_bars
from tests.ml.scenes import draw

HEAT = cv2.normalize(cv2.cvtColor(draw(), cv2.COLOR_RGB2GRAY), None, 0, 255, cv2.NORM_MINMAX)


def found(*scores):
    return Found([Detection(np.array([0, 0, 9, 9]), score) for score in scores], [], [])


@pytest.mark.parametrize("palette", [cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET, cv2.COLORMAP_RAINBOW])
def test_false_colour_is_also_tried_in_grey(palette):
    picture = cv2.applyColorMap(HEAT, palette)[..., ::-1]
    assert Light.of(picture, "auto").views == [GREY, INVERTED, COLOUR]
    assert Light.of(picture, "rgb").views == [COLOUR]


def test_a_colourful_scene_is_left_as_it_is():
    assert Light.of(draw(), "auto").views == [COLOUR]


def test_black_bars_are_left_out_but_a_dark_side_is_not():
    assert between_bars(np.pad(HEAT + (HEAT < 9) * np.uint8(9), ((0, 0), (50, 50)))).tolist() == [50, 0, 370, 240]
    assert between_bars(np.pad(HEAT, ((0, 0), (50, 0)))).tolist() == [0, 0, 370, 240]
    assert between_bars(0 * HEAT).tolist() == [0, 0, 320, 240]


@pytest.mark.parametrize("works", [GREY, INVERTED])
def test_the_view_that_shows_people_is_kept(works):
    chooser, light = ViewChooser(), Light.of(cv2.cvtColor(HEAT, cv2.COLOR_GRAY2RGB), "auto")
    for _ in range(5):
        chooser.choose({view: found() for view in chooser.to_try(light)})
    assert chooser.to_try(light) == [GREY, INVERTED]
    for _ in range(5):
        chooser.choose({view: found(0.99) if view == works else found(0.4) for view in chooser.to_try(light)})
    assert chooser.to_try(light) == [works]
