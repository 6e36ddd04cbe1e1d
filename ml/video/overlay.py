"""Blurring a picture, and drawing boxes and words sharp on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np

from ml.typesetting import typeset
from ml.video.picture import Image, Picture, Size, fit

Blur = Literal["frame", "people", "none"]

# Enough pixels to read the words, and few enough to render faster than the video plays.
LEAST_PIXELS, MOST_PIXELS = 640 * 360, 1280 * 720
# A blur keeps only this many averages along the longer side, so the detail is gone and cannot be sharpened back.
FRAME_CELLS, PERSON_CELLS = 24, 6
PERSON_MARGIN = 0.2  # of the box, on each side: boxes lag, and often cut off a head or a hand
TEXT_SHARE = 1 / 48  # of the picture's longer side
TAG = """
#set page(width: auto, height: auto, margin: (x: 0.35em, y: 0.25em), fill: rgb(data.colour))
#set text(size: data.size * 1pt, weight: 600, fill: rgb("#10141b"), top-edge: 0.85em, bottom-edge: -0.2em)
#data.text
"""


@dataclass(frozen=True)
class Tag:
    text: str
    colour: str  # as in CSS: #rrggbb


@dataclass(frozen=True)
class Marks:
    """What to draw on one picture."""

    people: Sequence[tuple[Sequence[int], Tag]]
    captions: Sequence[Tag]
    searched: bool  # for people; where it was not, blurring people means blurring everything


def rendered_size(clip: Size) -> Size:
    return fit(clip, min(max(clip[0] * clip[1], LEAST_PIXELS), MOST_PIXELS))


def render(picture: Picture, clip: Size, marks: Marks, blur: Blur) -> Image:
    """`clip` is the size that the boxes refer to."""
    size = rendered_size(clip)
    scale = np.tile(np.divide(size, clip), 2)
    people = [((box * scale).round().astype(int).tolist(), tag) for box, tag in marks.people]
    if blur == "frame" or (blur == "people" and not marks.searched):
        image = _smoothed(picture.rgb(_cells(size, FRAME_CELLS)), size)
    else:
        image = picture.rgb(size).copy()
        for box, _ in people if blur == "people" else ():
            _blur_person(_around(image, box))

    text_px = round(max(size) * TEXT_SHARE)
    for box, tag in people:
        cv2.rectangle(image, box[:2], box[2:], tuple(bytes.fromhex(tag.colour[1:])), max(text_px // 8, 2))
    for box, tag in people:
        words = _lettered(tag, text_px)
        _paste(image, words, box[0], box[1] - len(words))
    bottom = size[1]
    for tag in marks.captions:
        words = _lettered(tag, text_px)
        bottom -= len(words) + text_px // 4
        _paste(image, words, text_px // 4, bottom)
    return image


def as_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes()


def _around(image: Image, box: Sequence[int]) -> Image:
    x1, y1, x2, y2 = box
    margin = np.array([x1 - x2, y1 - y2, x2 - x1, y2 - y1]) * PERSON_MARGIN
    left, top, right, bottom = np.maximum(box + margin, 0).round().astype(int)
    return image[top:bottom, left:right]


def _cells(size: Size, cells: int) -> Size:
    width, height = (max(round(side * cells / max(size)), 1) for side in size)
    return width, height


def _smoothed(averages: Image, size: Size) -> Image:
    finer = cv2.resize(cv2.GaussianBlur(averages, (3, 3), 0), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.resize(finer, size), np.uint8)


def _blur_person(part: Image) -> None:
    if part.size:
        size = part.shape[1], part.shape[0]
        averages = cv2.resize(part, _cells(size, PERSON_CELLS), interpolation=cv2.INTER_AREA)
        part[:] = _smoothed(np.asarray(averages, np.uint8), size)


@lru_cache(maxsize=512)
def _lettered(tag: Tag, text_px: int) -> Image:
    png = typeset(TAG, {"text": " ".join(tag.text.split()), "colour": tag.colour, "size": text_px}, "png")
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB), np.uint8)


def _paste(image: Image, words: Image, x: int, y: int) -> None:
    """As near to (x, y) as keeps the words inside the picture."""
    words = words[: image.shape[0], : image.shape[1]]
    height, width = words.shape[:2]
    x, y = min(max(x, 0), image.shape[1] - width), min(max(y, 0), image.shape[0] - height)
    image[y : y + height, x : x + width] = words
