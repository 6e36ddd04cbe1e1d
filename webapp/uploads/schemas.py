from pathlib import Path

from ninja import Schema
from pydantic import Field

from ml.errors import BadOptions
from webapp.accounts.models import User
from webapp.analyses import intake
from webapp.analyses.models import Analysis
from webapp.analyses.schemas import Choices
from webapp.incidents.models import Incident


class UploadChoices(Choices):
    incident: int | None = Field(None, description="The id of the team's incident that the clip belongs to.")

    def named_incident(self, user: User) -> Incident | None:
        if self.incident is None:
            return None
        if incident := user.team.incidents.filter(pk=self.incident).first():
            return incident
        raise BadOptions(f"Your team has no incident with the id {self.incident}.")

    def check(self, user: User) -> None:
        """So that a mistake is heard of before the file is sent."""
        self.order(user)
        self.named_camera(user)
        self.named_incident(user)

    def accept(self, user: User, path: Path, name: str) -> intake.Accepted:
        return intake.accept_file(path, name, self.order(user), self.named_camera(user), self.named_incident(user))


class NewUpload(UploadChoices):
    name: str = Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f/]*$", description="Without its folder.")
    size: int = Field(ge=0, description="Of the whole file, in bytes.")


class UploadOut(Schema):
    id: int
    name: str
    size: int
    received: int = Field(description="The offset of the next part.")
    crc32: int = Field(description="Of the bytes received, as zlib computes it.")


class Uploaded(Schema):
    id: int = Field(description="Of the clip.")
    analysis: int
    repeated: bool = Field(description="The team had this file already.")
    name: str = Field(description="A repeated file keeps its first name.")
    incident: int | None = Field(description="A repeated file stays in the incident that it is in.")

    @classmethod
    def of(cls, analysis: Analysis, repeated: bool) -> "Uploaded":
        clip = analysis.clip
        return cls(id=clip.pk, analysis=analysis.pk, repeated=repeated, name=clip.name, incident=clip.incident_id)
