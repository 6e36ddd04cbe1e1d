"""What the API takes and gives, besides the result format in ml.types."""

from ninja import Schema
from pydantic import Field
from typing_extensions import TypedDict

from ml import types
from ml.errors import BadOptions
from ml.registry import split_labels
from webapp.accounts.models import User
from webapp.analyses.intake import Order
from webapp.analyses.spans import LabelSpan
from webapp.cameras.models import Camera
from webapp.catalog.choosing import chosen_version
from webapp.jobs.queue import WorkerState


class Choices(Schema):
    model: str = Field("", description="A name from /api/models. Without it, the default model.")
    camera: types.CameraType = "auto"
    labels: str = Field("", description="For the describe model, separated by commas.", pattern=r"^[^\x00]*$")
    fps: float | None = Field(None, description="The true capture rate; overrides the file's timing.")
    camera_id: int | None = Field(None, description="One of the team's named cameras.")

    def order(self, user: User) -> Order:
        options = types.Options(self.camera, split_labels(self.labels), self.fps)
        return Order(user, chosen_version(self.model), options)

    def named_camera(self, user: User) -> Camera | None:
        if self.camera_id is None:
            return None
        if camera := user.team.cameras.filter(pk=self.camera_id).first():
            return camera
        raise BadOptions(f"Your team has no camera with the id {self.camera_id}.")


class Started(TypedDict):
    id: int  # of the clip
    analysis: int


class PlaybackState(TypedDict):
    status: str
    progress: float
    cause: str


class State(TypedDict):
    id: int
    clip: int
    status: str
    progress: float
    position: int | None
    left_s: float | None
    cause: str
    worker: WorkerState
    playback: PlaybackState
    analysed_s: float
    summary: types.Result  # without frames and events


class Timeline(TypedDict):
    seq: int
    events: list[types.Event]
    spans: list[LabelSpan]
