"""What a data set's layout says about its clips, before any of them is opened."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Literal

from ml.errors import BadDataSet

Part = Literal["train", "validation", "test"]
PARTS: dict[str, Part] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# Notes, subtitles and the previews that cameras keep beside their clips.
NOT_FOOTAGE = re.compile(r"\.(txt|md|pdf|docx?|csv|tsv|xlsx?|ods|json|xml|ya?ml|ini|db|srt|vtt|thm|lrv|lrf|zip|rar)$")


@dataclass(frozen=True)
class Entry:
    name: str  # as the user would find it in their folder or list
    path: Path
    label: str
    part: Part | None = None
    start_s: float = 0.0
    end_s: float | None = None
    recording: str = ""


class Unusable(Exception):
    """Why one line of a list is skipped."""


def folded(text: str) -> str:
    """Windows and macOS ignore letter case in file names, and macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_footage(name: str) -> bool:
    return not NOT_FOOTAGE.search(name.casefold())


def read_list(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadDataSet(f'{path.name} is not UTF-8 text. Save it as UTF-8; in Excel, choose "CSV UTF-8".') from None


class Folder:
    """The files of a data set. If it is `confined`, as an uploaded one must be, a list cannot name one outside it."""

    def __init__(self, root: Path, confined: bool = False) -> None:
        self.root, self.confined = root.resolve(), confined

    @cached_property
    def files(self) -> list[Path]:
        """Linked folders are followed, once each, and hidden files are left out."""
        found, waiting, seen = [], [self.root], {self.root}
        while waiting:
            for path in sorted(waiting.pop().glob("*")):
                if path.name.startswith((".", "__MACOSX")):
                    continue
                if not path.is_dir():
                    found.append(path)
                elif path.resolve() not in seen:
                    seen.add(path.resolve())
                    waiting.append(path)
        return sorted(found)

    @cached_property
    def footage(self) -> list[Path]:
        return [path for path in self.files if is_footage(path.name)]

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def find(self, listed: str, beside: Path) -> Path:
        """The file that a list in the folder `beside` means, although it may have been written on another machine."""
        exact = beside / listed.replace("\\", "/")
        if (not self.confined or exact.resolve().is_relative_to(self.root)) and exact.is_file():
            return exact
        wanted = PureWindowsPath(folded(listed))
        # Clips are often converted after their list was written, and some lists give no extension.
        for name in (wanted.name, wanted.stem):
            alike = [path for path in self._by_name.get(name, ()) if self._in_folder(path, wanted)]
            if len(alike) > 1:
                raise Unusable(f"It could be {self.name_of(alike[0])} or {self.name_of(alike[1])}. Give its full name.")
            if alike:
                return alike[0]
        raise Unusable("The file is missing.")

    def _in_folder(self, path: Path, wanted: PureWindowsPath) -> bool:
        """A relative name must fit as a whole. A full one begins with folders that only its own machine had."""
        folders = wanted.parent.parts
        have = tuple(map(folded, (path.relative_to(self.root) if wanted.root else path).parent.parts))
        shorter, longer = (have, folders) if wanted.root else (folders, have)
        return longer[len(longer) - len(shorter) :] == shorter

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self.footage:
            for name in {path.name, path.stem}:
                index[folded(name)].append(path)
        return index
