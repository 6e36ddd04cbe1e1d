"""Stored files as local paths. The storage is a folder, or a bucket that other machines share.

A stored file never changes: new content gets a new name. So a copy of one is good for as long as its name is in use.
"""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db.models.fields.files import FieldFile
from django.utils._os import safe_join
from filelock import FileLock

# Long enough for a clip's other jobs and a report's pictures to find the copy, short enough to spare the disk.
COPY_KEPT_S = 600


class Folder(FileSystemStorage):
    def _save(self, name: str, content: Any) -> str:
        """A row will name the file next, so the file must outlast a power cut, and must not be half of one."""
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
            path = Path(self.path(saved))
            for written in (path, path.parent, path.parent.parent):
                descriptor = os.open(written, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        except OSError:
            self.delete(name)
            raise
        return saved

    @contextmanager
    def read_from(self, name: str, start: int) -> Iterator[IO[bytes]]:
        with Path(self.path(name)).open("rb") as file:
            file.seek(start)
            yield file


def read_from(name: str, start: int = 0) -> AbstractContextManager[IO[bytes]]:
    """A stream that cannot seek, and that fetches no more than is read."""
    return default_storage.read_from(name, start)  # type: ignore[attr-defined, no-any-return]


def check_bucket() -> None:
    """Raises StorageUnavailable."""
    if settings.S3_URL:
        default_storage.check()  # type: ignore[attr-defined]


class _Movable(File):  # type: ignore[type-arg]
    """Django moves a file that has this method into a folder, where it would copy any other."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def store_file(name: str, path: Path) -> str:
    """Gives the name that it got, which differs if `name` is taken. The file at `path` may be gone afterwards."""
    with path.open("rb") as file:
        return default_storage.save(name, _Movable(file, str(path)))


def store_folder(name: str, folder: Path) -> None:
    """Copies every file under `folder`. `name` must be new, so put a UUID in it."""
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                default_storage.save(f"{name}/{path.relative_to(folder).as_posix()}", File(file))


def files_under(name: str) -> Iterator[str]:
    """The names of the stored files in a folder and its subfolders. "" is the whole storage."""
    try:
        folders, files = default_storage.listdir(name)
    except FileNotFoundError:
        return
    prefix = f"{name}/" if name else ""
    yield from (prefix + file for file in files)
    for folder in folders:
        yield from files_under(prefix + folder)


def delete_folder(name: str) -> None:
    """With everything in it, and this machine's copies. A folder that is not there is no fault."""
    if not name.strip("/"):
        raise ValueError("A folder with no name would be the whole storage.")
    if settings.S3_URL:
        for file in list(files_under(name)):
            default_storage.delete(file)
    for root in (settings.MEDIA_ROOT, settings.COPIES_DIR / "files", settings.COPIES_DIR / "folders"):
        shutil.rmtree(safe_join(root, name), ignore_errors=True)


@contextmanager
def local_file(file: FieldFile | str) -> Iterator[Path]:
    """A path to read, with the file's own extension. It is good until the block ends."""
    name = str(file)
    if not settings.S3_URL:
        yield Path(default_storage.path(name))
        return
    copy = Path(safe_join(settings.COPIES_DIR / "files", name))
    with _opened_copy(name, copy) as opened:
        try:
            yield copy
        finally:
            os.utime(opened.fileno())


def local_folder(name: str) -> Path:
    """A folder to read, such as a model's. A copy of it stays until the folder is deleted."""
    if not settings.S3_URL:
        return Path(default_storage.path(name))
    copy = Path(safe_join(settings.COPIES_DIR / "folders", name))
    if not copy.exists():
        with FileLock(f"{copy}.lock"), TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
            if not copy.exists():
                for file in files_under(name):
                    download(file, Path(safe_join(scratch, file)))
                Path(scratch, name).rename(copy)
    return copy


def download(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with read_from(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)


def _opened_copy(name: str, copy: Path) -> IO[bytes]:
    """While it is open, its shared lock keeps `drop_idle_copies` away."""
    with FileLock(f"{copy}.lock"):
        if not copy.exists():
            with TemporaryDirectory(dir=settings.SCRATCH_DIR) as scratch:
                download(name, Path(scratch, "copy"))
                Path(scratch, "copy").rename(copy)
        opened = copy.open("rb")
        fcntl.flock(opened, fcntl.LOCK_SH)
        return opened


def drop_idle_copies() -> None:
    for lock in (settings.COPIES_DIR / "files").rglob("*.lock"):
        copy = lock.with_suffix("")
        with suppress(FileNotFoundError, BlockingIOError), FileLock(lock), copy.open("rb") as opened:
            fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if copy.stat().st_mtime < time.time() - COPY_KEPT_S:
                copy.unlink()
