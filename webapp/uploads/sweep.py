"""Removing footage that nobody will come back for."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from webapp.analyses.deletion import remove_deleted_files
from webapp.uploads.limits import ABANDONED_AFTER
from webapp.uploads.models import Upload


def sweep() -> None:
    remove_deleted_files()
    long_ago = timezone.now() - ABANDONED_AFTER
    for upload in Upload.objects.filter(touched_at__lt=long_ago):
        shutil.rmtree(upload.folder, ignore_errors=True)
        upload.delete()
    # What a killed process left behind.
    for path in (*settings.UPLOADS_DIR.glob("*"), *settings.SCRATCH_DIR.glob("tmp*")):
        with suppress(FileNotFoundError):
            if _last_written(path) >= long_ago.timestamp():
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _last_written(path: Path) -> float:
    return max(each.stat().st_mtime for each in (path, *path.rglob("*")))
