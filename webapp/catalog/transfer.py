"""Bundles coming in and going out, for the pages and the command line."""

from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from asgiref.sync import sync_to_async
from django.conf import settings
from django.http import HttpResponseBase, StreamingHttpResponse
from django.utils.text import slugify

from ml import bundles
from ml.errors import BadOptions
from ml.model import Model
from webapp.accounts.models import User
from webapp.catalog.models import Version
from webapp.catalog.versions import NAME, add_version
from webapp.downloads import CHUNK_BYTES, attached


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


def export_response(model: Model, name: str) -> HttpResponseBase:
    """The zip has no name on the disk, so it goes when it is closed, also if the download is broken off."""
    archive = TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115
    bundles.pack(model, archive)
    headers = {"Content-Length": str(archive.tell())}

    async def chunks() -> AsyncIterator[bytes]:
        with archive:
            archive.seek(0)
            while chunk := await sync_to_async(archive.read)(CHUNK_BYTES):
                yield chunk

    return attached(StreamingHttpResponse(chunks(), "application/zip", headers=headers), name)
