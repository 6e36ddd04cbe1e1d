"""Data sets laid out as a folder for each label, or by the split lists of UCF101 and HMDB51."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ml.training.examples import Skipped
from ml.training.listing import PARTS, Entry, Folder, Part, Unusable, folded, read_list

UCF101_LIST = re.compile(r"(?P<part>train|test)list0*(?P<split>\d+)\.txt", re.IGNORECASE)
HMDB51_LIST = re.compile(r"(?P<label>.+)_test_split(?P<split>\d+)\.txt", re.IGNORECASE)
LINE = re.compile(r"(?P<name>.+?)(\s+(?P<number>\d+))?")
HMDB51_PARTS: dict[str, Part] = {"1": "train", "2": "test"}  # 0 marks a clip that the split does not use


def label_folders(folder: Folder) -> Iterator[Entry | Skipped]:
    """Train and test folders may be above the labels' folders or inside them."""
    parts: dict[Path, Part | None] = {}
    places = {}
    for path, place in _unwrapped({p: p.relative_to(folder.root).parent.parts for p in folder.footage}).items():
        # A folder called "training" with nothing else to name its clips is a label.
        named = next((name for name in place if folded(name) in PARTS), None) if len(place) > 1 else None
        parts[path] = PARTS[folded(named)] if named else None
        places[path] = tuple(name for name in place if name != named)
    places = _unwrapped(places)
    only_parts = any(parts.values()) or all(folded(place[0]) in PARTS for place in places.values() if place)
    for path, place in places.items():
        if place and not (only_parts and folded(place[0]) in PARTS and not parts[path]):
            yield Entry(folder.name_of(path), path, place[0], parts[path])
        else:
            yield Skipped(folder.name_of(path), "It is not in a label's folder.")


def _unwrapped(places: dict[Path, tuple[str, ...]]) -> dict[Path, tuple[str, ...]]:
    """Without the folders that hold everything, such as the one that was zipped."""
    while len(tops := {place[0] for place in places.values() if place}) == 1:
        if folded(tops.pop()) in PARTS or all(len(place) < 2 for place in places.values()):
            break
        places = {path: place[1:] for path, place in places.items()}
    return places


def split_of(path: Path) -> int | None:
    """Which of the published splits a list belongs to, or None if the file is no such list."""
    match = UCF101_LIST.fullmatch(path.name) or HMDB51_LIST.fullmatch(path.name)
    return int(match["split"]) if match else None


def split_list(path: Path, folder: Folder) -> Iterator[Entry | Skipped]:
    ucf101, hmdb51 = UCF101_LIST.fullmatch(path.name), HMDB51_LIST.fullmatch(path.name)
    for line in filter(None, map(LINE.fullmatch, map(str.strip, read_list(path).splitlines()))):
        listed = PureWindowsPath(line["name"])
        label = hmdb51["label"] if hmdb51 else listed.parent.name
        name = f"{label}/{listed.name}"
        part = PARTS[folded(ucf101["part"])] if ucf101 else HMDB51_PARTS.get(line["number"])
        if not label:
            yield Skipped(name, f"{path.name} does not give its label's folder.")
        elif part:
            try:
                yield Entry(name, _find(name, label, path.parent, folder), label, part)
            except Unusable as cause:
                yield Skipped(name, str(cause))


def _find(name: str, label: str, beside: Path, folder: Folder) -> Path:
    """A file name that holds its label is enough alone, so such clips are often kept in one folder."""
    try:
        return folder.find(name, beside)
    except Unusable:
        if folded(label) not in folded(Path(name).name):
            raise
        return folder.find(Path(name).name, beside)
