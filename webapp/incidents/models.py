from django.db import models

from webapp.accounts.models import Team


class Incident(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="incidents")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
