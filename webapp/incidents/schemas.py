from datetime import UTC, datetime
from typing import Annotated

from ninja import Schema
from pydantic import AwareDatetime, ConfigDict, Field, StringConstraints
from typing_extensions import TypedDict

from webapp.incidents.origin import Origin
from webapp.review.schemas import ONE_LINE, Name, Step

Time = Annotated[AwareDatetime, Field(ge=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(2100, 1, 1, tzinfo=UTC))]


class IncidentIn(Schema):
    name: Name


class IncidentOut(Schema):
    id: int
    name: str
    created_at: datetime
    on_hold: bool
    clip_count: int = 0
    starts_at: datetime | None = None


class OriginIn(Schema):
    model_config = ConfigDict(extra="forbid")

    recorded_at: Time | None = Field(None, description="Of the first frame, with its time zone.")
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    place: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=ONE_LINE)] = ""


class OriginOut(Origin):
    incident: int | None
    history: list[Step]


class Candidate(TypedDict):
    id: int
    name: str
    recorded_at: datetime | None
