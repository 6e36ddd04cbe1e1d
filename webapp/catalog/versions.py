"""Adding a version to the catalogue, reaching its files, and deleting it."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from ml.bundles import digest_of, size_of
from ml.digests import digest
from ml.errors import BadOptions, ModelUnavailable
from ml.model import Model
from ml.registry import MODELS
from webapp.accounts.models import User
from webapp.audit.models import Entry
from webapp.catalog.models import Listing, Version
from webapp.storage import delete_folder, local_folder, store_folder

NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,59}")
NUMBER = re.compile(r"[0-9A-Za-z][0-9A-Za-z._-]{0,39}")


def check_name(name: str, architecture: str) -> None:
    """Whether a version of that architecture can go under this name. Ask before any long work."""
    if not NAME.fullmatch(name):
        raise BadOptions("A model's name has up to 60 lower-case letters, digits, hyphens and dots, like north-drills.")
    if other := Version.objects.filter(listing__name=name).exclude(architecture=architecture).first():
        raise BadOptions(f"{name} is a {other.architecture} model. Choose another name for a {architecture} model.")


def add_version(
    folder: Path, origin: Version.Origin, user: User | None, name: str | None = None, parent: Version | None = None
) -> Version:
    """Copies the bundle in `folder` as the next version of `name`. Nothing uses it until it is promoted."""
    model = Model.read(folder)
    name = name or model.name
    check_name(name, model.architecture)
    version = Version(origin=origin, parent=parent, added_by=user, **facts_of(model))
    try:
        store_folder(version.folder, folder)
        with transaction.atomic():
            listing, _ = Listing.objects.select_for_update().get_or_create(name=name)
            check_name(name, model.architecture)
            # An imported version keeps its number where it can, so that results on both machines name the same one.
            save_numbered(version, listing, model.version if origin == Version.Origin.IMPORTED else "")
            record(user, f"Added {version} ({origin})")
    except BaseException:
        delete_folder(version.folder)
        raise
    return version


def facts_of(model: Model) -> dict[str, Any]:
    return {
        "manifest": model.model_dump(mode="json"),
        "architecture": model.architecture,
        "starter": model.starter,
        "digest": digest_of(model),
        "size_bytes": size_of(model),
    }


def save_numbered(version: Version, listing: Listing, wanted: str) -> None:
    """Versions of a built-in model are 1.1, 1.2 and so on, which leaves 2 for a later release. Others are 1, 2."""
    prefix = f"{MODELS[listing.name].version}." if listing.name in MODELS else ""
    number = wanted if NUMBER.fullmatch(wanted) else ""
    while not number or listing.versions.filter(number=number).exists():
        listing.last_number += 1
        number = f"{prefix}{listing.last_number}"
    listing.save(update_fields=["last_number"])
    version.listing, version.number = listing, number
    version.manifest |= {"name": listing.name, "version": number}
    version.save()


def model_of(version: Version) -> Model:
    """With its files on this machine, ready to load. Only read its folder."""
    if version.built_in:
        shipped = MODELS.get(version.name)
        if version.retired or shipped is None or shipped_digest(shipped) != version.digest:
            raise ModelUnavailable(f"Version {version.number} of {version.name} is no longer installed. Retry.")
        return version.described.model_copy(update={"folder": shipped.folder})
    try:
        stored = Model.read(local_folder(version.folder))
    except (FileNotFoundError, ModelUnavailable, BadOptions) as error:
        raise ModelUnavailable(f"The stored files of {version} cannot be used. {error}") from error
    return stored.model_copy(update={"name": version.name, "version": version.number})


def shipped_digest(model: Model) -> str:
    """A built-in model is mostly code, so a release that changes what it does raises its version."""
    return digest(model.version, digest_of(model))


def why_kept(version: Version) -> str | None:
    """What stands in the way of deleting it."""
    if version.built_in and not version.retired:
        return "It is part of Onscene. Disable its model instead."
    if count := version.analyses.count():
        return f"{count:,} {'result refers' if count == 1 else 'results refer'} to it."
    if version.listing.enabled and version == version.listing.current:
        return "It is the current version. Roll back, or disable its model, first."
    return None


@transaction.atomic
def delete_version(version: Version, user: User | None) -> None:
    """A model goes with its last version."""
    listing = version.listing = Listing.objects.select_for_update().get(pk=version.listing_id)
    if cause := why_kept(version):
        raise BadOptions(f"{version} cannot be deleted. {cause}")
    try:
        version.delete()
    except ProtectedError:
        raise BadOptions(f"{version} cannot be deleted while other work refers to it.") from None
    if not listing.versions.exists():
        listing.delete()
    record(user, f"Deleted {version}")
    transaction.on_commit(partial(delete_folder, version.folder))


def record(user: User | None, text: str) -> None:
    """The command line has no user, and so no team in whose log to write."""
    if user:
        Entry.record(user, Entry.Action.MODEL, text)
