"""Putting a file together from parts. Any step may be repeated after a lost answer."""

import errno
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.http import Http404
from filelock import FileLock
from ninja.errors import HttpError

from ml.errors import BadOptions, BadVideo
from ml.video.probe import check_beginning
from webapp.accounts.models import User
from webapp.analyses.intake import extension_of
from webapp.uploads.limits import SPARE_DISK_BYTES, file_too_large
from webapp.uploads.models import Upload
from webapp.uploads.schemas import NewUpload, UploadChoices, Uploaded

BLOCK_BYTES = 1024 * 1024
HEADER_BYTES = 8 * 1024 * 1024  # enough for the index of a few hours
NO_ROOM = "The server's disk has no room for this file."


def begin(user: User, new: NewUpload) -> Upload:
    if not new.size:
        raise BadVideo("The file is empty.")
    if new.size > settings.MAX_UPLOAD_BYTES:
        raise HttpError(413, file_too_large())
    new.check(user)
    settings.UPLOADS_DIR.mkdir(mode=0o700, exist_ok=True)
    if new.size + SPARE_DISK_BYTES > shutil.disk_usage(settings.UPLOADS_DIR).free:
        raise HttpError(507, NO_ROOM)
    choices = new.model_dump(exclude={"name", "size"})
    return user.uploads.create(team=user.team, name=new.name, size=new.size, choices=choices)


def append(upload: Upload, offset: int, read: Callable[[int], bytes]) -> None:
    """The row counts a part only once it is on the disk, so a part cut short is simply written over."""
    with _alone(upload) as path:
        if offset != upload.received or upload.analysis_id:
            raise HttpError(409, f"The server has {upload.received} bytes. Go on from there.")
        try:
            _write(upload, path, read)
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise HttpError(507, NO_ROOM) from None
            raise
        upload.save(update_fields=["received", "crc32", "touched_at"])
        if offset < HEADER_BYTES:
            try:
                check_beginning(path)
            except BadVideo:
                _remove(upload)
                raise


def _write(upload: Upload, path: Path, read: Callable[[int], bytes]) -> None:
    with path.open("ab") as file:
        file.truncate(upload.received)
        while block := read(BLOCK_BYTES):
            upload.received += len(block)
            if upload.received > upload.size:
                raise BadOptions(f"This part goes past the {upload.size} bytes that the file was said to have.")
            upload.crc32 = zlib.crc32(block, upload.crc32)
            file.write(block)
        file.flush()
        os.fsync(file.fileno())


def finish(upload: Upload, choices: UploadChoices | None) -> Uploaded:
    """A file that is not footage is thrown away. Where only the choices are at fault, it waits for better ones."""
    with _alone(upload) as path:
        if upload.analysis is None:
            if upload.received < upload.size:
                raise HttpError(409, f"The server has only {upload.received} of {upload.size} bytes.")
            try:
                accepted = (choices or UploadChoices(**upload.choices)).accept(upload.user, path, upload.name)
            except BadVideo:
                _remove(upload)
                raise
            upload.analysis, upload.repeated = accepted.analysis, accepted.repeated
            upload.save(update_fields=["analysis", "repeated", "touched_at"])
        shutil.rmtree(upload.folder, ignore_errors=True)
        return Uploaded.of(upload.analysis, upload.repeated)


def discard(upload: Upload) -> None:
    with _alone(upload):
        _remove(upload)


def _remove(upload: Upload) -> None:
    shutil.rmtree(upload.folder, ignore_errors=True)
    upload.delete()


@contextmanager
def _alone(upload: Upload) -> Iterator[Path]:
    """Keep other requests out, bring the row up to date, and give the path of the file."""
    path = upload.folder / f"part{extension_of(upload.name)}"
    with FileLock(upload.folder / "lock"):
        try:
            upload.refresh_from_db()
        except Upload.DoesNotExist:
            raise Http404 from None
        if not upload.analysis_id and upload.received > (path.stat().st_size if path.exists() else 0):
            upload.received = upload.crc32 = 0  # the file was lost, so it has to be sent again
            upload.save(update_fields=["received", "crc32"])
        yield path
