"""Asking for a variant: a version's own settings, changed, and a clip to try them on."""

from typing import Any, cast
from uuid import uuid4

from django import forms
from django.db import transaction

from ml.architectures import ARCHITECTURES
from ml.errors import BadOptions
from ml.settings import Settings
from webapp.accounts.models import User
from webapp.analyses.models import Clip
from webapp.catalog.forms import SettingsForm
from webapp.catalog.models import FINDING_PEOPLE, Trial, Version
from webapp.catalog.versions import check_name
from webapp.jobs import queue
from webapp.jobs.models import Job

CLIPS_OFFERED = 200
MOST_RAFT_BYTES = 200_000_000  # torchvision's larger RAFT has 21 MB


def can_vary(version: Version) -> bool:
    """Another architecture's settings shaped its weights, and so change only with training."""
    return version.architecture in FINDING_PEOPLE and not version.retired


def settings_of(version: Version) -> Settings:
    return ARCHITECTURES[version.architecture].parse(version.described.settings)


class VariantForm(forms.Form):
    name = forms.CharField(help_text="Keep it to make a new version of this model. Another name makes a new model.")
    clip = forms.ModelChoiceField(
        Clip.objects.none(),
        empty_label=None,
        label="Try it on",
        help_text=f"The trial analyses the first {Trial.LONGEST_S} seconds. Nothing from it reaches the inbox.",
    )
    raft_weights = forms.FileField(
        required=False,
        label="RAFT weights",
        help_text="For RAFT only: torchvision's raft_small or raft_large checkpoint. Only its tensors are read.",
    )
    description = forms.CharField(
        max_length=300, widget=forms.Textarea({"rows": 2}), help_text="Coordinators read this when they choose a model."
    )

    def __init__(self, base: Version, user: User, earlier: Trial | None, data: Any = None, files: Any = None) -> None:
        """With `earlier`, it starts as that trial had it."""
        start = earlier or base.described
        initial = {"name": start.name, "description": start.description, "clip": earlier and earlier.clip_id}
        super().__init__(data, files, initial=initial)
        self._base, self._user, self._own = base, user, settings_of(base)
        self.settings_form = SettingsForm(type(self._own), data, start.settings)
        clips = cast("forms.ModelChoiceField[Clip]", self.fields["clip"])
        clips.queryset = user.team.clips.all()
        clips.widget.choices = list(user.team.clips.order_by("-pk").values_list("pk", "name")[:CLIPS_OFFERED])

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            check_name(name, self._base.architecture)
        except BadOptions as error:
            raise forms.ValidationError(str(error)) from None
        return name

    def clean(self) -> None:
        if not self.settings_form.is_valid():
            raise forms.ValidationError("Some settings cannot be used. Each says why.")
        settings, weights = self.settings_form.settings, self.cleaned_data.get("raft_weights")
        wants_raft, has_raft = (each.model_dump()["flow"] == "raft" for each in (settings, self._own))
        if wants_raft and not has_raft and not weights:
            self.add_error("raft_weights", "RAFT needs a weights file.")
        elif weights and not wants_raft:
            self.add_error("raft_weights", "Choose raft as the optical flow, or leave the file out.")
        elif weights and weights.size > MOST_RAFT_BYTES:
            self.add_error("raft_weights", f"The file is larger than {MOST_RAFT_BYTES / 1e6:.0f} MB.")
        elif settings == self._own and not weights:
            raise forms.ValidationError(f"No setting differs from {self._base}.")

    def start_trial(self) -> Trial:
        asked, clip = self.cleaned_data, self.cleaned_data["clip"]
        trial = Trial(clip=clip, started_by=self._user, base=self._base, name=asked["name"])
        trial.description, trial.settings = asked["description"], self.settings_form.settings.model_dump(mode="json")
        if asked["raft_weights"]:
            trial.raft_weights.save(f"{clip.folder}/raft-{uuid4()}.pth", asked["raft_weights"], save=False)
        with transaction.atomic():
            trial.job = queue.enqueue(Job.Kind.TRAINING, min(clip.duration_s, Trial.LONGEST_S))
            trial.save()
        return trial


def discard(trial: Trial) -> None:
    """Stops it if it runs. One that became a version stays, as that version's record."""
    with transaction.atomic():
        queue.cancel(trial.job)
        if not Trial.objects.filter(pk=trial.pk, version=None).delete()[0]:
            return
        trial.job.delete()
    trial.raft_weights.delete(save=False)
