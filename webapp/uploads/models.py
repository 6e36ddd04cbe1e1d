from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models

from webapp.accounts.models import Team, User
from webapp.analyses.models import Analysis


class Upload(models.Model):
    """A file that arrives in parts. The row outlasts the file, so that a lost last answer can be given again."""

    user = models.ForeignKey(User, models.CASCADE, related_name="uploads")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")  # it never follows its user to another team
    key = models.UUIDField(default=uuid4)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    choices = models.JSONField()
    received = models.PositiveBigIntegerField(default=0)
    crc32 = models.PositiveBigIntegerField(default=0)  # of what was received; tells a sender that it has the same file
    touched_at = models.DateTimeField(auto_now=True)
    analysis = models.ForeignKey(Analysis, models.CASCADE, null=True, related_name="+")
    repeated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return settings.UPLOADS_DIR / str(self.key)


class DeletedFolder(models.Model):
    """The folder of a deleted clip, remembered in case a crash or a job that was still running leaves files in it."""

    key = models.UUIDField()
    deleted_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.key)
