"""What is known about a fixed camera: points on the ground, its lens, and danger zones."""

import json
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ml.errors import BadOptions

Pair = tuple[float, float]
Triple = tuple[float, float, float]

# Points count as being on one line when their spread across it is under this share of their spread along it.
FLAT_SPREAD = 0.01
DISTORTION_LENGTHS = (4, 5, 8, 12, 14)
DECIMAL_POINT = " Write numbers without units, and decimals with a point: 1.5, not 1,5."


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def ignore_letter_case(cls, data: Any) -> Any:
        return {str(key).strip().lower(): value for key, value in data.items()} if isinstance(data, dict) else data


class GroundPoint(Record):
    pixel: Pair
    metres: Pair


class Zone(Record):
    name: Annotated[str, Field(min_length=1, max_length=80)]
    pixels: Annotated[tuple[Pair, ...], Field(min_length=3, max_length=200)]


class Calibration(Record):
    """Pixels are those of the displayed picture. With `size`, they are scaled to fit a clip of another size."""

    points: Annotated[tuple[GroundPoint, ...], Field(max_length=200)] = ()
    camera_matrix: tuple[Triple, Triple, Triple] | None = None
    distortion: tuple[float, ...] | None = None
    zones: tuple[Zone, ...] = ()
    size: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]] | None = None

    @field_validator("distortion", mode="before")
    @classmethod
    def accept_one_row(cls, value: Any) -> Any:
        """OpenCV returns the coefficients as a matrix of one row."""
        return value[0] if isinstance(value, list) and len(value) == 1 else value

    @model_validator(mode="after")
    def check(self) -> Self:
        if not self.points and not self.zones:
            raise ValueError("it has neither ground points nor danger zones")
        if 0 < len(self.points) < 4:
            raise ValueError(f"it needs four or more ground points, and has {len(self.points)}")
        if self.points and not (
            _spans_plane([p.pixel for p in self.points]) and _spans_plane([p.metres for p in self.points])
        ):
            raise ValueError("its ground points lie on or near one line; spread them over the ground")
        if self.distortion is not None and self.camera_matrix is None:
            raise ValueError("distortion needs camera_matrix as well")
        if self.distortion is not None and len(self.distortion) not in DISTORTION_LENGTHS:
            raise ValueError("distortion must have 4, 5, 8, 12 or 14 numbers, as in OpenCV")
        return self


def _spans_plane(points: list[Pair]) -> bool:
    """Whether the points fix a plane mapping: with any one left out, the rest are still not on a line."""
    for left_out in range(len(points)):
        rest = np.delete(np.array(points), left_out, axis=0)
        along, across = np.linalg.svd(rest - rest.mean(axis=0), compute_uv=False)
        if across <= FLAT_SPREAD * along:
            return False
    return True


def parse_calibration(data: object) -> Calibration:
    try:
        return Calibration.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        split_number = first["type"] == "too_long" and first["loc"][-1] not in ("points", "pixels")
        hint = DECIMAL_POINT if split_number or first["type"] == "float_parsing" else ""
        raise BadOptions(f"The calibration cannot be used: {place + ': ' if place else ''}{cause}.{hint}") from None


def read_calibration(path: Path) -> Calibration:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise BadOptions(f"{path.name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadOptions(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise BadOptions(
            f"{path.name} is not JSON at line {error.lineno}, column {error.colno}. It must look like "
            '{"points": [{"pixel": [59.1, 209.8], "metres": [0, 5.5]}, ...]}, with straight quotes and decimal points, '
            "and with no title, comment or comma after a last item."
        ) from None
    return parse_calibration(data)
