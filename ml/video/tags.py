"""When and where a file says that it was recorded. A tag that makes no sense is left out, and never fails a file."""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from ml.video.container import open_container

Position = tuple[float, float]  # latitude, longitude

# Apple's own tag comes first: trimming or exporting a clip keeps it, and resets creation_time.
TIME_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
PLACE_TAGS = ("com.apple.quicktime.location.iso6709", "location")
# An unset clock counts from 1904 (QuickTime), 1970 (Unix), 1980 (FAT), 2000 (many cameras) or 2001 (Matroska).
YEARS = range(1981, 2100)
ZERO_DAYS = ((2000, 1, 1), (2001, 1, 1))
ISO_6709 = re.compile(r"([+-](?:\d\d){1,3}(?:\.\d+)?)([+-]\d(?:\d\d){1,3}(?:\.\d+)?)(?![\d.])", re.ASCII)


@dataclass(frozen=True)
class Tags:
    recorded_at: datetime | None = None  # naive when the file names no time zone
    position: Position | None = None


def read_tags(path: Path) -> Tags:
    if photograph := _photograph_tags(path):
        return photograph
    with open_container(path) as container:
        sources = [*(stream.metadata for stream in container.streams.video), container.metadata]
        tags = {key.lower(): value for source in sources for key, value in source.items()}
    times = (_parse_time(tags.get(key, "")) for key in TIME_TAGS)
    positions = (parse_iso6709(tags.get(key, "")) for key in PLACE_TAGS)
    return Tags(next(filter(None, times), None), next(filter(None, positions), None))


def parse_iso6709(text: str) -> Position | None:
    """Degrees, degrees and minutes, or degrees, minutes and seconds: +47.5262+014.9127/ or +473134+0145446/."""
    match = ISO_6709.match(text)
    return _checked(_angle(match[1], 2), _angle(match[2], 3)) if match else None


def _angle(text: str, degree_digits: int) -> float:
    whole, point, fraction = text[1:].partition(".")
    parts = [whole[:degree_digits], *re.findall("..", whole[degree_digits:])]
    parts[-1] += point + fraction
    return _degrees(parts, text[0] == "-")


def _degrees(parts: Any, negative: bool) -> float:
    return (-1.0 if negative else 1.0) * sum(float(part) / 60.0**place for place, part in enumerate(parts))


def _checked(latitude: float, longitude: float) -> Position | None:
    """A receiver without a fix writes 0, 0."""
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 6), round(longitude, 6)) if real else None


def _parse_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text.strip("\x00 "))
    except ValueError:
        return None
    return time if time.year in YEARS and (time.year, time.month, time.day) not in ZERO_DAYS else None


def _photograph_tags(path: Path) -> Tags | None:
    try:
        with Image.open(path, formats=("JPEG", "PNG")) as image:
            exif = image.getexif()
            photo, gps = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError):
        return None
    taken = str(photo.get(Base.DateTimeOriginal, "")).strip("\x00 ").replace(":", "-", 2)
    zone = str(photo.get(Base.OffsetTimeOriginal, ""))
    zoned = _parse_time(taken + zone) if zone.startswith(("+", "-")) else None
    local = _parse_time(taken)
    return Tags(zoned or _with_gps_zone(local, _gps_time(gps)), _gps_position(gps))


def _with_gps_zone(local: datetime | None, fix: datetime | None) -> datetime | None:
    """The satellites' time is that of the last fix, which may be old. If it is fresh, it gives the camera's zone."""
    if local is None or fix is None or local.tzinfo:
        return local or fix
    ahead = local.replace(tzinfo=UTC) - fix
    zone = round(ahead / timedelta(minutes=15)) * timedelta(minutes=15)
    fresh = abs(ahead - zone) <= timedelta(minutes=2) and abs(zone) <= timedelta(hours=14)
    return local.replace(tzinfo=UTC) - zone if fresh else local


def _gps_time(gps: Mapping[int, Any]) -> datetime | None:
    try:
        day = _parse_time(f"{gps[GPS.GPSDateStamp].replace(':', '-')}T00:00Z")
        hours, minutes, seconds = map(float, gps[GPS.GPSTimeStamp])
        return day + timedelta(hours=hours, minutes=minutes, seconds=seconds) if day else None
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError):
        return None


def _gps_position(gps: Mapping[int, Any]) -> Position | None:
    try:
        latitude = _degrees(gps[GPS.GPSLatitude], gps[GPS.GPSLatitudeRef] == "S")
        return _checked(latitude, _degrees(gps[GPS.GPSLongitude], gps[GPS.GPSLongitudeRef] == "W"))
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return None
