"""Keeping the catalogue's built-in versions those of the installed release. This runs at each start."""

from django.db import transaction

from ml.model import Model
from ml.registry import DEFAULT_MODEL, MODELS
from webapp.catalog.models import Listing, Version
from webapp.catalog.versions import facts_of, save_numbered, shipped_digest


@transaction.atomic
def list_built_in() -> None:
    """What an admin disabled, promoted or made the default stays so."""
    list(Listing.objects.select_for_update().order_by("pk"))  # a server and a worker may start at once
    shipped = [_list(model).pk for model in MODELS.values()]
    Version.objects.filter(origin=Version.Origin.BUILT_IN).exclude(pk__in=shipped).update(retired=True, promotion=None)
    Listing.objects.exclude(versions__in=Version.objects.promoted()).update(enabled=False, default=False)
    if not Listing.objects.filter(default=True).exists():
        Listing.objects.filter(name=DEFAULT_MODEL).update(enabled=True, default=True)


def _list(model: Model) -> Version:
    """A release's version takes the place of the last release's: as the current one, or as one to roll back to."""
    listing, _ = Listing.objects.get_or_create(name=model.name, defaults={"enabled": True})
    built_in = listing.versions.filter(origin=Version.Origin.BUILT_IN)
    facts = facts_of(model) | {"digest": shipped_digest(model)}
    version = built_in.filter(digest=facts["digest"]).first() or Version(origin=Version.Origin.BUILT_IN)
    replaced = built_in.filter(retired=False).first()
    version.promotion = replaced.promotion if replaced else None if listing.current else 1
    version.retired = False
    for name, value in facts.items():  # a release may measure a model again, and so change only its card
        setattr(version, name, value)
    if version.pk:
        version.manifest["version"] = version.number
        version.save()
    else:
        save_numbered(version, listing, model.version)
    return version
