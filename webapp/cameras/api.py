from typing import Annotated, Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field, StringConstraints

from ml.calibration import parse_calibration
from ml.errors import BadOptions
from webapp.accounts.access import SignedInRequest
from webapp.cameras.models import Camera
from webapp.cameras.survey import SurveyPoint, locate

router = Router(tags=["cameras"])


class CameraIn(Schema):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\x00]*$")]
    calibration: dict[str, Any] = Field(description="As in a calibration file: points, zones, size and the lens.")
    survey: list[SurveyPoint] = Field([], max_length=26, description="Measured distances, in place of `points`.")


class CameraOut(Schema):
    id: int
    name: str
    calibration: dict[str, Any]
    survey: list[dict[str, Any]]


@router.get("", response=list[CameraOut])
def list_cameras(request: SignedInRequest) -> QuerySet[Camera]:
    return request.user.team.cameras.all()


@router.post("", response=CameraOut)
def save_camera(request: SignedInRequest, camera: CameraIn) -> Camera:
    """Replaces the team's camera of the same name. Analyses already queued keep the calibration that they had."""
    if camera.survey and camera.calibration.get("points"):
        raise BadOptions("Give the ground points as a survey or in the calibration, not both.")
    surveyed = {"points": locate(camera.survey)} if camera.survey else {}
    fields = {
        "calibration": parse_calibration(camera.calibration | surveyed).model_dump(mode="json"),
        "survey": [point.model_dump(mode="json") for point in camera.survey],
    }
    return Camera.objects.update_or_create(team=request.user.team, name=camera.name, defaults=fields)[0]


@router.delete("/{int:camera_id}", response={204: None})
def delete_camera(request: SignedInRequest, camera_id: int) -> Status[None]:
    get_object_or_404(request.user.team.cameras, pk=camera_id).delete()
    return Status(204, None)
