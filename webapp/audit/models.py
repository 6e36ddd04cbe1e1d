from django.db import models

from webapp.accounts.models import Team, User


class Entry(models.Model):
    """It names its subject in words, so that it outlasts a deletion."""

    class Action(models.TextChoices):
        UPLOAD = "upload"
        CORRECTION = "correction"
        SHARE = "share"
        DELETION = "deletion"
        ACCOUNT = "account"
        MODEL = "model"
        HOLD = "hold"

    team = models.ForeignKey(Team, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # null: the retention period ran out
    action = models.CharField(max_length=20, choices=Action)
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(fields=["team", "action", "id"])]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def record(cls, user: User, action: Action, text: str, team: Team | None = None) -> None:
        """In the log of the user's own team, unless another is given."""
        cls.objects.create(team=team or user.team, user=user, action=action, text=text)
