"""Ground positions from a tape measure: the distance between points A and B, and from every other point to both."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated

from pydantic import Field

from ml.calibration import GroundPoint, Pair, Record
from ml.errors import BadOptions

# Distances to a point near the line through A and B may fall short of a triangle by this share.
TAPE_SLACK = 0.01
# Three points make a clear turn when the sine of every angle between them is above this.
CLEAR_TURN = 0.1

Metres = Annotated[float, Field(gt=0, le=100_000)]


class SurveyPoint(Record):
    pixel: Pair
    to_a_m: Metres | None = None
    to_b_m: Metres | None = None


def locate(survey: Sequence[SurveyPoint]) -> list[GroundPoint]:
    """A is the origin and B lies on the x axis. The picture tells on which side of that line each other point is."""
    if len(survey) < 4:
        raise BadOptions(f"Speeds need four or more ground points, and there are {len(survey)}.")
    a, b, *others = survey
    if b.to_a_m is None:
        raise BadOptions("Give the distance from B to A.")
    points = [GroundPoint(pixel=a.pixel, metres=(0, 0)), GroundPoint(pixel=b.pixel, metres=(b.to_a_m, 0))]
    for index, point in enumerate(others, 2):
        x, y = _trilaterate(_letter(index), b.to_a_m, point)
        side = _turn(a.pixel, b.pixel, point.pixel)
        points.append(GroundPoint(pixel=point.pixel, metres=(x, math.copysign(y, side))))
    _check_against_picture(points)
    return points


def _trilaterate(name: str, base_m: float, point: SurveyPoint) -> Pair:
    if point.to_a_m is None or point.to_b_m is None:
        raise BadOptions(f"Give the distances from {name} to A and to B.")
    *shorter, longest = sorted((base_m, point.to_a_m, point.to_b_m))
    if sum(shorter) < longest * (1 - TAPE_SLACK):
        raise BadOptions(f"The distances between A, B and {name} cannot all be right: they make no triangle.")
    x = (point.to_a_m**2 - point.to_b_m**2 + base_m**2) / (2 * base_m)
    return x, math.sqrt(max(point.to_a_m**2 - x**2, 0))


def _check_against_picture(points: list[GroundPoint]) -> None:
    """Perspective never turns a left turn into a right one, so this catches distances typed in the wrong field."""
    for indices in combinations(range(len(points)), 3):
        in_picture = _turn(*(points[index].pixel for index in indices))
        on_ground = _turn(*(points[index].metres for index in indices))
        if in_picture * on_ground < 0 and min(abs(in_picture), abs(on_ground)) > CLEAR_TURN:
            names = "{}, {} and {}".format(*map(_letter, indices))
            raise BadOptions(f"The distances do not match where {names} are in the picture. Check them.")


def _turn(p: Pair, q: Pair, r: Pair) -> float:
    """The sine of the triangle's smallest angle, signed by the way that it turns."""
    _, middle, longest = sorted((math.dist(p, q), math.dist(q, r), math.dist(r, p)))
    cross = (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
    return cross / (middle * longest) if middle else 0.0


def _letter(index: int) -> str:
    return chr(ord("A") + index)
