"""Unpacking a zip that anybody may have made: a model's bundle or a data set."""

import shutil
import stat
import zlib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ml.errors import OnsceneError

MOST_FILES = 200_000  # fifteen times UCF101
# Video and weights hardly shrink in a zip, and text to about a tenth. A small archive may expand as it likes.
MOST_EXPANSION, HARMLESS_BYTES = 50, 64 * 1024 * 1024
SPARE_DISK_BYTES = 256 * 1024 * 1024
LONGEST_NAME_BYTES, MOST_FOLDERS_DEEP = 255, 12
DAMAGE = (BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError, ValueError)


class BadArchive(OnsceneError):
    """The zip is damaged, or holds what must not be unpacked."""


def unzip(archive: Path | IO[bytes], folder: Path, most_bytes: int | None = None, most_files: int = MOST_FILES) -> None:
    """Nothing is written until the whole listing has passed. After an error, `folder` may hold some of the files."""
    try:
        with ZipFile(archive) as opened:
            members = _members(opened, most_files)
            folder.mkdir(parents=True, exist_ok=True)
            _check_size(list(members.values()), most_bytes, shutil.disk_usage(folder).free, _length(archive))
            for name, member in members.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at the size that the listing gave, and then compares the checksum.
                with opened.open(member) as source, (folder / name).open("xb") as target:
                    shutil.copyfileobj(source, target)
    except DAMAGE as error:
        raise BadArchive(f"The archive is damaged, or is not a zip file: {error}.") from None
    except (FileExistsError, NotADirectoryError):
        raise BadArchive("The archive has two entries with the same path.") from None


def _members(opened: ZipFile, most_files: int) -> dict[PurePosixPath, ZipInfo]:
    members: dict[PurePosixPath, ZipInfo] = {}
    for member in opened.infolist():
        written = member.filename.replace("\\", "/")  # as some Windows tools write them
        name = PurePosixPath(written)
        if not 0 <= member.header_offset < opened.start_dir:
            raise BadZipFile("an entry lies outside the file")
        if fault := _fault(member, name):
            raise BadArchive(f"The archive is refused: {member.filename[:200]!r} {fault}.")
        if not name.parts or written.endswith("/") or name.parts[0] == "__MACOSX" or name.name == ".DS_Store":
            continue
        if members.setdefault(name, member) is not member:
            raise BadArchive("The archive has two entries with the same path.")
        if len(members) > most_files:
            raise BadArchive(f"The archive has more than {most_files:,} files.")
    return members


def _fault(member: ZipInfo, name: PurePosixPath) -> str | None:
    if name.is_absolute() or ".." in name.parts or PureWindowsPath(member.filename).is_absolute():
        return "is a path that leads out of its folder"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link, which could lead out of its folder"
    if len(name.parts) > MOST_FOLDERS_DEEP or any(len(part.encode()) > LONGEST_NAME_BYTES for part in name.parts):
        return "is too long a path"
    if member.flag_bits & 1:
        return "is encrypted"
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile expands the others in memory, without a bound
        return "uses a compression other than deflate"
    return None


def _check_size(members: list[ZipInfo], most_bytes: int | None, free_bytes: int, packed_bytes: int) -> None:
    size = sum(member.file_size for member in members)
    expands = f"The archive expands to {size / 1e6:,.0f} MB"
    if size > max(HARMLESS_BYTES, packed_bytes * MOST_EXPANSION):
        raise BadArchive(f"{expands}, more than {MOST_EXPANSION} times its own size.")
    if most_bytes is not None and size > most_bytes:
        raise BadArchive(f"{expands}, and the limit is {most_bytes / 1e6:,.0f} MB.")
    if size > free_bytes - SPARE_DISK_BYTES:
        raise BadArchive(f"{expands}, and the disk has no room for that.")


def _length(archive: Path | IO[bytes]) -> int:
    return archive.stat().st_size if isinstance(archive, Path) else archive.seek(0, 2)
