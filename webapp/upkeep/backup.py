"""A backup is a folder: the database as a SQLite file, every stored file, and a list of their digests."""

import hashlib
import os
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone
from pydantic import BaseModel, ValidationError

from ml.digests import file_digest
from ml.errors import OnsceneError
from webapp.accounts.models import User
from webapp.storage import download, files_under, read_from
from webapp.upkeep import tables
from webapp.upkeep.schema import migrate
from webapp.uploads.models import DeletedFolder

MANIFEST, DATABASE, MEDIA = "backup.json", "onscene.sqlite3", "media"


class Manifest(BaseModel):
    """Written last, so a backup that was cut short has none."""

    format: Literal[1] = 1
    made_at: datetime
    database: str  # its SHA-256
    files: dict[str, str]  # the SHA-256 of each stored file, by its name


def back_up(folder: Path) -> Manifest:
    if not User.objects.exists():
        raise OnsceneError(f"There is nothing to back up in {settings.DATA_DIR}. Is ONSCENE_DATA set?")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OnsceneError(f"{folder} is not empty. Name a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    # A file is stored before its row is. So the second pass finds all that the snapshot names, and because the
    # first has done the slow part, there is little time for a deletion to come between them.
    names = _copy_files(folder / MEDIA)
    with TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        made_at = timezone.now()
        tables.write_snapshot(Path(scratch, DATABASE))  # on the local disk, because SQLite's writers wait for it
        names |= _copy_files(folder / MEDIA)
        shutil.copyfile(Path(scratch, DATABASE), folder / DATABASE)
    files = {name: file_digest(folder / MEDIA / name) for name in sorted(names)}
    manifest = Manifest(made_at=made_at, database=file_digest(folder / DATABASE), files=files)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    os.sync()  # the drive may be pulled out as soon as the command ends
    return manifest


def _copy_files(media: Path) -> set[str]:
    copied = set()
    for name in files_under(""):
        with suppress(FileNotFoundError):  # deleted since it was listed
            copy = media / name
            if not copy.exists() or copy.stat().st_size != default_storage.size(name):  # it was still being written
                download(name, copy)
            copied.add(name)
    return copied


def restore(folder: Path, replace: bool) -> Manifest:
    """Nothing changes until the whole backup has been checked, and the old rows stay until every file is in place."""
    if User.objects.exists() and not replace:
        raise OnsceneError("This Onscene has data already. Restore into an empty one, or discard it with --replace.")
    manifest = _checked(folder)
    with TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
        snapshot = Path(shutil.copyfile(folder / DATABASE, Path(scratch, DATABASE)))
        tables.upgrade_snapshot(snapshot)
        DeletedFolder.objects.all().delete()  # or a running server would sweep away the clips that come back
        for name, digest in manifest.files.items():
            _put_back(name, digest, folder / MEDIA / name)
        discarded = set(files_under("")) - manifest.files.keys()
        tables.load_snapshot(snapshot)
    for name in discarded:
        default_storage.delete(name)
    migrate()  # which lists this release's built-in models
    return manifest


def _checked(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError):
        raise OnsceneError(f"{folder} is not a whole backup: it has no readable {MANIFEST}.") from None
    paths = {folder / MEDIA / name: digest for name, digest in manifest.files.items()}
    for path, digest in {folder / DATABASE: manifest.database, **paths}.items():
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()) or file_digest(path) != digest:
            raise OnsceneError(f"The backup is damaged: {path} is missing or has changed. Nothing was restored.")
    return manifest


def _put_back(name: str, digest: str, path: Path) -> None:
    with suppress(FileNotFoundError), read_from(name) as stored:
        if hashlib.file_digest(stored, "sha256").hexdigest() == digest:  # type: ignore[call-overload]
            return
    default_storage.delete(name)
    with path.open("rb") as file:
        default_storage.save(name, File(file))
