from django.db import models

from webapp.accounts.models import User
from webapp.analyses.models import Clip


class Note(models.Model):
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="notes")
    t = models.FloatField(null=True)  # the moment that it is about, if any
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    written_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text
