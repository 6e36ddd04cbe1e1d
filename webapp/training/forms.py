from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from ml.architectures import ARCHITECTURES
from webapp.accounts.models import Team
from webapp.catalog.models import Version
from webapp.jobs.models import Job
from webapp.training.models import DataSet


def _usable(team: Team) -> QuerySet[DataSet]:
    return team.data_sets.filter(Q(job=None) | Q(job__status=Job.Status.DONE)).order_by("-updated_at")


class DesignForm(forms.Form):
    """The choices on which the rest of the form depends."""

    architecture = forms.ChoiceField(
        choices=[(name, name) for name, each in ARCHITECTURES.items() if each.trainable],
        help_text="few-shot needs the fewest examples, and is the quickest.",
    )
    preset = forms.ChoiceField(
        choices=[("fast", "fast"), ("paper", "paper")], help_text="fast trains on two cores. paper wants a GPU."
    )


class TrainingForm(forms.Form):
    def __init__(self, team: Team, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["data_set"] = forms.ModelChoiceField(_usable(team), empty_label=None)
        self.fields["name"] = forms.CharField(
            label="Model", help_text="A new name, like north-drills, or that of a model to add a version to."
        )


class ComparisonForm(forms.Form):
    def __init__(self, team: Team, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["candidate"] = forms.ModelChoiceField(Version.objects.runnable(), empty_label=None, label="Version")
        self.fields["baseline"] = forms.ModelChoiceField(Version.objects.runnable(), empty_label=None, label="Against")
        self.fields["data_set"] = forms.ModelChoiceField(_usable(team), empty_label=None, label="On the test part of")
