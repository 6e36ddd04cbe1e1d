"""Boxes as arrays of x1, y1, x2, y2."""

import numpy as np

from ml.video.picture import Size
from ml.vision.runtime import Array


def sides(boxes: Array) -> Array:
    return boxes[..., 2:] - boxes[..., :2]


def centre(boxes: Array) -> Array:
    middle: Array = (boxes[..., :2] + boxes[..., 2:]) / 2
    return middle


def area(boxes: Array) -> Array:
    extent = np.maximum(sides(boxes), 0)
    pixels: Array = extent[..., 0] * extent[..., 1]
    return pixels


def is_flat(box: Array) -> bool:
    width, height = sides(box)
    return bool(width > height)


def at_both_corners(xy: Array) -> Array:
    """A shift or a scale in x and y, in the form that applies to a box."""
    return np.concatenate((xy, xy))


def around(middle: Array, size: Array | float) -> Array:
    return np.concatenate([middle - size / 2, middle + size / 2], axis=-1)


def grown(box: Array, factor: float) -> Array:
    return around(centre(box), sides(box) * factor)


def square(box: Array, factor: float) -> Array:
    return around(centre(box), float(sides(box).max()) * factor)


def clipped(boxes: Array, size: Size) -> Array:
    return np.asarray(np.minimum(np.maximum(boxes, 0), (*size, *size)))


def enclosing(boxes: Array) -> Array:
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def _shared(a: Array, b: Array) -> tuple[Array, Array, Array]:
    a, b = np.reshape(a, (-1, 1, 4)), np.reshape(b, (1, -1, 4))
    both = np.concatenate([np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])], axis=-1)
    return area(both), area(a), area(b)


def iou(a: Array, b: Array) -> Array:
    """Intersection over union of each box in `a` with each in `b`."""
    both, area_a, area_b = _shared(a, b)
    ratio: Array = both / np.maximum(area_a + area_b - both, 1e-9)
    return ratio


def inside(a: Array, b: Array) -> Array:
    """The share of each box in `a` that lies within each box in `b`."""
    both, area_a, _ = _shared(a, b)
    ratio: Array = both / np.maximum(area_a, 1e-9)
    return ratio


def patch(image: Array, box: Array) -> Array:
    """The pixels under a box: at least one, even when the box has left the picture."""
    height, width = image.shape[:2]
    left, top, right, bottom = map(int, box.tolist())
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    return image[top : max(bottom, top) + 1, left : max(right, left) + 1]
