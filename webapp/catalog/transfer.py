"""Importing a bundle, for the page and the command line."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.utils.text import slugify

from ml import bundles
from ml.errors import BadOptions
from webapp.accounts.models import User
from webapp.catalog.models import Version
from webapp.catalog.versions import NAME, add_version


def import_bundle(path: Path, user: User | None, name: str = "") -> Version:
    """From a zip or a folder, under `name` or else the bundle's own. Nothing is kept of one that is refused."""
    with TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        model = bundles.checked(path) if path.is_dir() else bundles.unpack(path, Path(scratch))
        name = name or (model.name if NAME.fullmatch(model.name) else slugify(model.name))
        if same := Version.objects.filter(listing__name=name, digest=bundles.digest_of(model)).first():
            raise BadOptions(f"The catalogue has this bundle already, as {same}.")
        return add_version(model.folder, Version.Origin.IMPORTED, user, name)


def archive_name(version: Version) -> str:
    return f"{version.name}-{version.number}.zip"
