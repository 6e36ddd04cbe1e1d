"""When and where a clip was recorded: what its file says, and people's corrections."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.db import transaction
from typing_extensions import TypedDict

from ml.errors import BadOptions
from ml.video.tags import read_tags
from webapp.accounts.models import User
from webapp.analyses.models import Clip
from webapp.audit.models import Entry
from webapp.storage import local_file

SOURCE_WORDS: dict[str, str] = {
    Clip.Source.FILE: "From the file",
    Clip.Source.FILE_LOCAL: "From the file, which names no time zone: read as UTC",
    Clip.Source.USER: "Set by a person",
}
TIME_FIELDS, PLACE_FIELDS = ("recorded_at",), ("latitude", "longitude", "place")


class Origin(TypedDict):
    recorded_at: datetime | None
    time_source: str
    time_source_words: str
    latitude: float | None
    longitude: float | None
    place: str
    place_source: str
    place_source_words: str


def origin_of(clip: Clip) -> Origin:
    return Origin(
        recorded_at=clip.recorded_at,
        time_source=clip.time_source,
        time_source_words=SOURCE_WORDS.get(clip.time_source, ""),
        latitude=clip.latitude,
        longitude=clip.longitude,
        place=clip.place,
        place_source=clip.place_source,
        place_source_words=SOURCE_WORDS.get(clip.place_source, ""),
    )


def read_origin(clip: Clip, path: Path) -> None:
    """Fill in a clip's time and place from its file, without saving."""
    tags = read_tags(path)
    clip.recorded_at, clip.time_source = tags.recorded_at, Clip.Source.FILE if tags.recorded_at else ""
    if tags.recorded_at and tags.recorded_at.tzinfo is None:
        clip.recorded_at, clip.time_source = tags.recorded_at.replace(tzinfo=UTC), Clip.Source.FILE_LOCAL
    clip.latitude, clip.longitude = tags.position or (None, None)
    clip.place, clip.place_source = "", Clip.Source.FILE if tags.position else ""


def correct_origin(clip: Clip, user: User, given: dict[str, Any]) -> None:
    """`given` has some of TIME_FIELDS and PLACE_FIELDS. A value that stays the same keeps its source."""
    changed = {field for field, value in given.items() if getattr(clip, field) != value}
    for field in changed:
        setattr(clip, field, given[field])
    if (clip.latitude is None) != (clip.longitude is None):
        raise BadOptions("Give both the latitude and the longitude, or neither.")
    steps = []
    if changed.intersection(TIME_FIELDS):
        time = clip.recorded_at
        clip.time_source = Clip.Source.USER if time else ""
        steps.append(f"Set the time to {time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if time else "Cleared the time")
    if changed.intersection(PLACE_FIELDS):
        position = "" if clip.latitude is None else f"{clip.latitude}, {clip.longitude}"
        where = ", ".join(filter(None, [clip.place, position]))
        clip.place_source = Clip.Source.USER if where else ""
        steps.append(f"Set the place to {where}" if where else "Cleared the place")
    if steps:
        _save(clip, user, steps)


def restore_origin(clip: Clip, user: User) -> None:
    with local_file(clip.original) as path:
        read_origin(clip, path)
    _save(clip, user, ["Went back to what the file says"])


@transaction.atomic
def _save(clip: Clip, user: User, steps: list[str]) -> None:
    clip.save(update_fields=[*TIME_FIELDS, *PLACE_FIELDS, "time_source", "place_source"])
    for text in steps:
        clip.origin_corrections.create(author=user, text=text)
    # The audit log outlasts the clip, so the place stays out of it.
    Entry.record(user, Entry.Action.CORRECTION, f"Corrected the time or place of {clip.name}")
