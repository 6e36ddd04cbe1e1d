from django.db import models

from ml.calibration import Calibration, parse_calibration
from ml.errors import BadOptions
from webapp.accounts.models import Team

SHAPE_TOLERANCE = 0.02


class Camera(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=80)
    calibration = models.JSONField()
    survey = models.JSONField(default=list)  # the distances as typed, so that they can be corrected

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_camera_per_name")]

    def __str__(self) -> str:
        return self.name

    def calibration_for(self, width: int, height: int) -> Calibration:
        """A picture of another shape is another view, in which the points and zones would be in the wrong place."""
        calibration = parse_calibration(self.calibration)
        if (size := calibration.size) and abs(size[0] * height / (size[1] * width) - 1) > SHAPE_TOLERANCE:
            raise BadOptions(
                f"The camera {self.name} was set up on a picture of {size[0]} by {size[1]}, "
                f"and this clip has another shape: {width} by {height}."
            )
        return calibration
