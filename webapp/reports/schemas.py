"""What the API takes and gives for links and exports."""

from datetime import datetime

from ninja import Schema
from pydantic import ConfigDict, Field
from typing_extensions import TypedDict

from ml.video.overlay import Blur

DEFAULT_DAYS, MOST_DAYS = 7, 365
LATEST_S = 1e9


class ShareIn(Schema):
    # A misspelt choice must not pass for one that was honoured.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    days: float = Field(default=DEFAULT_DAYS, gt=0, le=MOST_DAYS, description="Until the link expires.")
    t: float | None = Field(
        default=None, ge=0, le=LATEST_S, description="A moment, on the clip's or the incident's clock."
    )
    video: bool = False
    pictures: bool = False
    location: bool = Field(default=False, description="With the names of cameras and zones.")
    notes: bool = False
    names: bool = Field(default=False, description="Of the files and the incident.")
    blur: Blur = "frame"
    preview: bool = Field(default=False, description="The same page, for an hour, and only for the signed-in team.")


class ShareOut(TypedDict):
    id: int
    url: str
    local_only: bool  # only the server's own machine could open the url
    status: str
    contents: str
    created_by: str
    expires_at: datetime
    views: int


class ExportIn(Schema):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    start_s: float = Field(default=0, ge=0, le=LATEST_S)
    end_s: float | None = Field(default=None, gt=0, description="Left out, the end of the clip.")
    blur: Blur = "none"


class ExportOut(TypedDict):
    id: int
    status: str
    progress: float
    cause: str
    start_s: float
    end_s: float | None
    blur: str
    outdated: bool  # events have been corrected since
    url: str  # of the MP4, once the status is done
