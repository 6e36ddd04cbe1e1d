from django.db import models

from webapp.accounts.models import User
from webapp.analyses.models import Clip, Event


class Note(models.Model):
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="notes")
    t = models.FloatField(null=True)  # the moment that it is about, if any
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    written_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Correction(models.Model):
    """One step in an event's history. Undoing adds a step, and removes none."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="corrections")
    text = models.TextField()  # what was done, in words
    state = models.JSONField()  # the event's verdict and corrected fields after this step
    undoable = models.BooleanField(default=True)  # false for an undo, and for a step that has been undone
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class OriginCorrection(models.Model):
    """A change to a clip's time or place. What the file says stays in the untouched original."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="origin_corrections")
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text
