from datetime import datetime
from typing import Annotated, Literal

from ninja import Schema
from pydantic import AfterValidator, ConfigDict, Field, StringConstraints
from typing_extensions import TypedDict

from ml import types
from webapp.review.corrected import ReviewedEvent

ONE_LINE = r"^[^\x00-\x1f]*$"
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=ONE_LINE)]
Seconds = Annotated[float, Field(ge=0, le=1e8, allow_inf_nan=False), AfterValidator(lambda t: round(t, 3))]


class EventIn(Schema):
    label: Name
    start_s: Seconds
    end_s: Seconds
    person: int | None = Field(None, ge=0, lt=2**31)


class CorrectionIn(Schema):
    model_config = ConfigDict(extra="forbid")  # a misspelt key must not pass for a correction that was made

    verdict: Literal["confirmed", "rejected"] | None = None
    label: Name | None = None
    start_s: Seconds | None = None
    end_s: Seconds | None = None


class NoteIn(Schema):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000, pattern=r"^[^\x00]*$")]
    t: Seconds | None = Field(None, description="The moment that the note is about.")


class NoteOut(TypedDict):
    id: int
    t: float | None
    text: str
    by: str
    at: datetime
    deletable: bool


class Step(TypedDict):
    text: str
    by: str
    at: datetime


class EventStep(Step):
    event: int
    undoable: bool


class ReviewOut(TypedDict):
    events: list[ReviewedEvent]
    rejected: list[ReviewedEvent]
    main_action: str | None
    cpr: types.Cpr | None
    history: list[EventStep]
    reviewed_elsewhere: list[int]  # other analyses of the clip that have corrections
    team_labels: list[str]  # that the team has given or confirmed, on any clip
