"""A data set as a CSV of file, label and optional start and end, however a spreadsheet or an editor saved it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ml.errors import BadDataSet
from ml.training.examples import Skipped
from ml.training.listing import PARTS, Entry, Folder, Part, Unusable, folded, read_list

SEPARATORS = ",;\t|"
SECONDS = r"(in)?(s|secs?|seconds?|h*m+s+)?"
# Matched against a heading's letters alone, so that "Start (s)" and "start_s" are one.
COLUMNS = {
    "file": r"(file|clip|video)(file)?(name|path)?|path",
    "label": r"(label|class|action|activity|category)(name)?",
    "start": rf"(time)?(start|begin|from)(time)?{SECONDS}",
    "end": rf"(time)?(end|stop|to|until)(time)?{SECONDS}",
    "part": r"split|part|subset|set",
    "recording": r"recording",
}
WITHOUT_HEADER = {"file": 0, "label": 1, "start": 2, "end": 3}
FILE_NAME = re.compile(r".+\.[a-z]\w{1,3}|.+\.(3gp|26[45])", re.IGNORECASE)
OTHER_UNITS = re.compile(r"^(start|end)(time)?(in)?(ms|milli|min|frame)|^frame(start|end)|^duration")
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?([.,]?\d[\d.,]*(?:e[+-]?\d+)?)(?:s|secs?|seconds?)?", re.IGNORECASE)
MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
NO_TIMES = {"", "-", "na", "n/a", "nan", "none", "null"}  # as programs write a span that is left out

Row = tuple[int, list[str]]  # the line's number, and its cells


class NoList(BadDataSet):
    """The file is a table of something else."""


def csv_list(path: Path, folder: Folder) -> Iterator[Entry | Skipped]:
    columns, width, rows = _table(path)
    records = [(n, {name: "".join(row[i : i + 1]) for name, i in columns.items()}, row) for n, row in rows]
    mark = _decimal_mark([record.get(name, "") for _, record, _ in records for name in ("start", "end")])
    for number, record, row in records:
        line = f"{path.name}, line {number}"
        name = f"{record['file']} ({line})" if record["file"] else line
        try:
            if any(row[width:]):
                raise Unusable("The line has too many cells. Put quotes around a value that has a comma in it.")
            if not record["file"] or not record["label"]:
                raise Unusable(f"The line has no {'label' if record['file'] else 'file'}.")
            span = [record.get(column, "") for column in ("start", "end")]
            whole = set(map(folded, span)) <= NO_TIMES
            start_s, end_s = (None if whole else _seconds(cell, mark, line) for cell in span)
            if end_s is not None and end_s <= (start_s or 0):
                raise Unusable("Its end is not after its start.")
            clip, recording = folder.find(record["file"], path.parent), folded(record.get("recording", ""))
            yield Entry(name, clip, record["label"], _part(record, path), start_s or 0.0, end_s, recording)
        except Unusable as cause:
            yield Skipped(name, str(cause))


def _table(path: Path) -> tuple[dict[str, int], int, list[Row]]:
    """Where each column is, how many there are, and the rows. The separator is the one that gives a header."""
    text = read_list(path).replace("\0", "")
    tables = [_rows(text, separator) for separator in SEPARATORS]
    for rows in tables:
        for index, (_, header) in enumerate(rows):
            letters = ["".join(filter(str.isalpha, folded(cell))) for cell in header]
            if {"file", "label"} <= (columns := _columns(letters)).keys():
                _check_units(path, header, letters, columns)
                return columns, len(header), [(n, row) for n, row in rows[index + 1 :] if row != header]
    for rows in tables:
        if rows := _without_header(rows):
            return WITHOUT_HEADER, len(WITHOUT_HEADER), rows
    raise NoList(f"{path.name} has no header row with the columns file and label.")


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error:
        return []


def _columns(letters: list[str]) -> dict[str, int]:
    columns = {}
    for name, pattern in COLUMNS.items():
        fitting = [i for i, word in enumerate(letters) if re.fullmatch(pattern, word) and not OTHER_UNITS.search(word)]
        if fitting:
            columns[name] = min(fitting, key=lambda i: letters[i] != name)
    return columns


def _check_units(path: Path, header: list[str], letters: list[str], columns: dict[str, int]) -> None:
    """To pass over a column of frame numbers would label the whole of each clip without a word."""
    for heading, word in zip(header, letters, strict=True):
        if OTHER_UNITS.search(word) and "end" not in columns and (word != "duration" or "start" in columns):
            raise BadDataSet(f'{path.name} has a column "{heading}". Give start and end, in seconds or as 1:05.')


def _without_header(rows: list[Row]) -> list[Row]:
    """The rows from the first that names a file, unless a header in other words may give another order."""
    for index, (_, row) in enumerate(rows):
        if FILE_NAME.fullmatch(row[0]) and any(row[1:2]):
            return rows[index:] if not any(row[2:3]) or TIME.fullmatch(row[2]) else []
        if sum(map(bool, row)) > 1 and not row[0].startswith("#"):
            break
    return []


def _decimal_mark(cells: list[str]) -> str | None:
    """The one that the list's times show. 1,250 shows none: it is 1.25 in German and 1250 in English."""
    numbers = [match[3] for cell in cells if (match := TIME.fullmatch(cell)) and not match[2]]
    marks = {mark for n in numbers if not MAYBE_THOUSANDS.fullmatch(n) for mark in re.findall("[.,]", n)[-1:]}
    return marks.pop() if len(marks) == 1 else None


def _seconds(cell: str, mark: str | None, line: str) -> float | None:
    if cell in ("", "-"):
        return None
    no_time = Unusable(f'"{cell}" is not a time. Give seconds, such as 65.5, or minutes and seconds, such as 1:05.5.')
    if not (match := TIME.fullmatch(re.sub(r"[\s'\u2019]", "", folded(cell)))):
        raise no_time
    hours, minutes, number = match.groups()
    if MAYBE_THOUSANDS.fullmatch(number) and not minutes:
        if mark is None and "," in number:
            plain, decimal = number.replace(",", ""), number.replace(",", ".")
            raise BadDataSet(f"{line}: {number} could be {decimal} or {plain} seconds. Write one of those.")
        number = number if (mark or ".") in number else re.sub("[.,]", "", number)
    elif "." in number and "," in number:
        number = number.replace(min(".,", key=number.index), "")
    try:
        return int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(number.replace(",", "."))
    except ValueError:
        raise no_time from None


def _part(record: dict[str, str], path: Path) -> Part | None:
    """From its column, or else from a list called test.csv, or a clip in a folder called test."""
    if given := record.get("part"):
        if folded(given) not in PARTS:
            raise Unusable(f'Its part is "{given}". Give train or test.')
        return PARTS[folded(given)]
    clip = PureWindowsPath(record["file"])
    folders = () if clip.root else clip.parent.parts
    names = [folded(name) for name in (path.stem, *folders) if folded(name) != folded(record["label"])]
    return next((PARTS[name] for name in names if name in PARTS), None)
