"""The catalogue as its pages show it, in a fixed number of queries."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from ml.errors import BadOptions
from webapp.catalog.choosing import why_not_default
from webapp.catalog.models import Listing, Version
from webapp.catalog.variants import settings_of
from webapp.jobs.models import Job

STATES = {
    "current": "Current",
    "earlier": "Earlier",  # a roll back returns to these, one at a time
    "spare": "Not in use",
    "retired": "Retired",
}


@dataclass(frozen=True)
class VersionRow:
    version: Version
    state: str
    analyses: int
    unfinished: int
    last_used_at: datetime | None

    @property
    def state_name(self) -> str:
        return STATES[self.state]


@dataclass(frozen=True)
class ModelRow:
    listing: Listing
    versions: list[VersionRow]  # the newest first
    current: Version | None
    previous: Version | None

    @property
    def shown(self) -> Version:
        """The version that speaks for the model."""
        return self.current or self.versions[0].version

    @property
    def can_be_default(self) -> bool:
        return self.listing.enabled and not self.listing.default and not why_not_default(self.shown)


@dataclass(frozen=True)
class SettingRow:
    title: str
    values: list[str]
    changed: bool  # from the version that it was made from, or else from the default


def model_rows(versions: QuerySet[Version]) -> list[ModelRow]:
    """Use is counted over all teams. The default comes first, and mere starters last."""
    use = Version.objects.filter(pk__in=versions).values_list("pk")
    counted = use.annotate(
        every=Count("analyses"),
        unfinished=Count("analyses", filter=Q(analyses__job__status__in=Job.ACTIVE)),
        last=Max("analyses__job__queued_at"),
    )
    uses = {pk: rest for pk, *rest in counted}
    in_order = versions.filter(pk__in=uses).select_related("listing").order_by("listing", "-pk")
    rows = [_model_row(listing, list(own), uses) for listing, own in groupby(in_order, lambda each: each.listing)]
    return sorted(rows, key=lambda row: (not row.listing.default, row.shown.starter and len(row.versions) == 1))


def _model_row(listing: Listing, versions: list[Version], uses: dict[int, list[Any]]) -> ModelRow:
    promoted = sorted((each for each in versions if each.promotion), key=lambda each: -(each.promotion or 0))
    current, previous = [*promoted, None, None][:2]

    def state(version: Version) -> str:
        if version.retired:
            return "retired"
        return "current" if version == current else "earlier" if version.promotion else "spare"

    return ModelRow(listing, [VersionRow(each, state(each), *uses[each.pk]) for each in versions], current, previous)


def setting_rows(version: Version) -> list[SettingRow]:
    try:
        settings = settings_of(version)
        usual = settings_of(version.parent) if version.parent else type(settings)()
    except (BadOptions, KeyError):  # from another release, whose settings this one does not know
        return [SettingRow(name, _in_words(value), False) for name, value in version.described.settings.items()]
    return [
        SettingRow(field.title or name, _in_words(getattr(settings, name)), getattr(settings, name) != before)
        for name, field in type(settings).model_fields.items()
        for before in [getattr(usual, name, None)]
    ]


def confusion_rows(version: Version) -> list[tuple[str, list[int]]]:
    if evaluation := version.described.card.get("evaluation"):
        return list(zip(evaluation["confusion"]["rows"], evaluation["confusion"]["counts"], strict=False))
    return []


def _in_words(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return list(value) if all(isinstance(each, str) for each in value) else [", ".join(map(str, value))]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    return ["not set" if value in (None, "") else str(value)]
