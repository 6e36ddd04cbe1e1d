"""What coordinators can choose. A change here holds for analyses queued from now on; the others keep their version."""

from django.db import transaction
from django.db.models import QuerySet

from ml.errors import BadOptions, ModelUnavailable
from webapp.accounts.models import User
from webapp.catalog.models import Listing, Version
from webapp.catalog.versions import record


def on_offer() -> QuerySet[Version]:
    """The current version of each enabled model: the default first, and starters last."""
    return Version.objects.current().filter(listing__enabled=True).order_by("-listing__default", "starter", "listing")


def chosen_version(name: str = "") -> Version:
    """The version that an analysis queued now would use. With no name, of the default model."""
    offered = list(on_offer())
    for version in offered:
        if version.name == name or not name:
            return version
    known = name in Listing.objects.values_list("name", flat=True)
    cause = f"The {name} model is disabled." if known else f"There is no model called {name!r}."
    raise ModelUnavailable(f"{cause} Choose from {', '.join(version.name for version in offered)}.")


@transaction.atomic
def promote(version: Version, user: User | None) -> None:
    """Make it the current version. A model's first promotion also enables it."""
    listing = _locked(version.listing)
    current = listing.current
    if version.retired:
        raise BadOptions(f"{version} came with another release of Onscene, and can no longer run.")
    if version == current:
        return
    _check_default(version, listing.default)
    version.promotion = (current.promotion or 0) + 1 if current else 1
    Version.objects.filter(pk=version.pk).update(promotion=version.promotion)
    if current is None:
        Listing.objects.filter(pk=listing.pk).update(enabled=True)
    record(user, f"Promoted {version}")


def previous_version(listing: Listing) -> Version | None:
    """What a roll back would make current."""
    return listing.versions.promoted()[1:].first()


@transaction.atomic
def roll_back(version: Version, user: User | None) -> Version:
    """From `version` to the one that was current before it. Naming it makes a second click harmless."""
    listing = _locked(version.listing)
    if version != listing.current:
        raise BadOptions(f"{version} is not the current version.")
    if (previous := previous_version(listing)) is None:
        raise BadOptions(f"{listing} had no version before this one. Disable it instead.")
    _check_default(previous, listing.default)
    Version.objects.filter(pk=version.pk).update(promotion=None)
    record(user, f"Rolled back from {version} to {previous}")
    return previous


@transaction.atomic
def set_enabled(listing: Listing, enabled: bool, user: User | None) -> None:
    listing = _locked(listing)
    if listing.default and not enabled:
        raise BadOptions(f"{listing} is the default model. Make another the default first.")
    if enabled and listing.current is None:
        raise BadOptions(f"{listing} has no current version. Promote one.")
    if listing.enabled != enabled:
        Listing.objects.filter(pk=listing.pk).update(enabled=enabled)
        record(user, f"{'Enabled' if enabled else 'Disabled'} {listing}")


@transaction.atomic
def make_default(listing: Listing, user: User | None) -> None:
    listing = next(each for each in Listing.objects.select_for_update().order_by("pk") if each == listing)
    if not listing.enabled or listing.current is None:
        raise BadOptions(f"Enable {listing} first.")
    _check_default(listing.current, True)
    if not listing.default:
        Listing.objects.filter(default=True).update(default=False)
        Listing.objects.filter(pk=listing.pk).update(default=True)
        record(user, f"Made {listing} the default model")


def why_not_default(version: Version) -> str | None:
    if version.starter:
        return f"{version} is a starter, whose events stay out of the inbox, so it cannot be the default."
    if version.described.takes_labels:
        return f"{version.name} needs labels with each clip, so it cannot be the default."
    return None


def _check_default(version: Version, default: bool) -> None:
    if default and (cause := why_not_default(version)):
        raise BadOptions(cause)


def _locked(listing: Listing) -> Listing:
    return Listing.objects.select_for_update().get(pk=listing.pk)
