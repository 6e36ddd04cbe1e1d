from django.db import models

from webapp.accounts.models import Team


class Incident(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="incidents")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    on_hold = models.BooleanField(default=False)  # its clips outlast the retention period

    def __str__(self) -> str:
        return self.name
