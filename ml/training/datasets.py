"""Reading a data set as its owner has it: folders, a zip, published split lists or a CSV."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from ml.archives import unzip
from ml.errors import BadDataSet, BadVideo
from ml.training.csv_list import NoList, csv_list
from ml.training.examples import DataSet, Example, Skipped
from ml.training.layouts import label_folders, split_list, split_of
from ml.training.listing import Entry, Folder, folded
from ml.training.sources import with_sources
from ml.video.decode import Video

TABLES = (".csv", ".tsv")
LAYOUTS = "Give a folder of clips for each label, UCF101 or HMDB51 lists, or a CSV of file and label, zipped or not."


def read_data_set(path: Path, scratch: Path) -> DataSet:
    """A zip is unpacked under `scratch`, which must outlast the use of the examples.

    Without a test part, everything is in `train`. A recording that is listed on both sides stays only in `test`.
    """
    found = _entries(path, scratch)
    entries, unreadable = _readable([each for each in found if isinstance(each, Entry)])
    skipped = [each for each in found if isinstance(each, Skipped)] + unreadable
    if not entries:
        cause = f"Of {len(skipped)} skipped, the first is {skipped[0].name}: {skipped[0].cause} " if skipped else ""
        raise BadDataSet(f"{path.name} has no labelled clip that can be read. {cause}{LAYOUTS}")
    entries = _spelt_alike(entries)
    examples = with_sources([Example(e.path, e.label, e.recording, e.start_s, e.end_s) for e in entries])
    # Training sets aside its own validation part, so the owner's is the test part if there is no other.
    held = "test" if any(entry.part == "test" for entry in entries) else "validation"
    test = [example for entry, example in zip(entries, examples, strict=True) if entry.part == held]
    tested, train = {example.source for example in test}, []
    for entry, example in zip(entries, examples, strict=True):
        if example.source not in tested:
            train.append(example)
        elif entry.part != held:
            skipped.append(Skipped(entry.name, "Its recording is in the test part, so it is left out of training."))
    return DataSet(path.stem if path.is_file() else path.resolve().name, train, test, skipped)


def require_enough(examples: Sequence[Example], least_each: int = 2) -> None:
    """Refuse examples that nothing can be learnt from, before any work starts."""
    counts = Counter(example.label for example in examples)
    if len(counts) < 2:
        have = f'only "{next(iter(counts))}"' if counts else "none"
        raise BadDataSet(f"Training needs examples of at least two labels, and the training part has {have}.")
    if short := [f'"{label}" has {count}' for label, count in sorted(counts.items()) if count < least_each]:
        raise BadDataSet(f"There are too few examples. Each label needs {least_each} to train on: {', '.join(short)}.")


def _entries(path: Path, scratch: Path) -> list[Entry | Skipped]:
    if not path.exists():
        raise BadDataSet(f"There is no file or folder called {path}.")
    if path.is_dir():
        return _in_folder(_with_clips(path) if any(map(split_of, path.glob("*"))) else Folder(path))
    if path.suffix.casefold() == ".zip":
        scratch.mkdir(parents=True, exist_ok=True)
        unzip(path, unzipped := Path(mkdtemp(dir=scratch)))
        return _in_folder(Folder(unzipped, confined=True))
    if split := split_of(path):
        return _in_folder(_with_clips(path.parent), split)
    if path.suffix.casefold() in (*TABLES, ".txt"):
        folder = Folder(path.parent)
        return list(csv_list(folder.root / path.name, folder))
    advice = "Save it as CSV." if path.suffix.casefold() in (".xlsx", ".xls", ".ods") else LAYOUTS
    raise BadDataSet(f"{path.name} is not a data set. {advice}")


def _with_clips(lists: Path) -> Folder:
    """The published lists come in a folder of their own, which is unpacked beside that of the clips."""
    folder = Folder(lists)
    return folder if folder.footage else Folder(folder.root.parent)


def _in_folder(folder: Folder, split: int | None = None) -> list[Entry | Skipped]:
    splits = {path: number for path in folder.files if (number := split_of(path))}
    if splits:
        chosen = split or min(splits.values())
        return [each for path, number in splits.items() if number == chosen for each in split_list(path, folder)]
    listed: list[Entry | Skipped] = []
    for path in folder.files:
        if path.suffix.casefold() in TABLES:
            with suppress(NoList):
                listed += csv_list(path, folder)
    return listed or list(label_folders(folder))


def _readable(entries: Iterable[Entry]) -> tuple[list[Entry], list[Skipped]]:
    by_file: defaultdict[Path, dict[tuple[object, ...], Entry]] = defaultdict(dict)
    for entry in entries:  # a line that is repeated counts once
        by_file[entry.path].setdefault((folded(entry.label), entry.part, entry.start_s, entry.end_s), entry)
    readable, skipped = [], []
    for path, of_file in by_file.items():
        try:
            length_s = Video(path).claimed_s
        except BadVideo as cause:
            skipped += [Skipped(entry.name, str(cause)) for entry in of_file.values()]
            continue
        for entry in of_file.values():
            if length_s and entry.start_s >= length_s:
                late = f"It starts at {entry.start_s:g} s, but the clip lasts {length_s:.1f} s."
                skipped.append(Skipped(entry.name, late))
            else:
                readable.append(entry)
    return readable, skipped


def _spelt_alike(entries: list[Entry]) -> list[Entry]:
    """Labels that differ only in letter case, spaces or a full stop are one, in its commonest spelling."""
    typed = [" ".join(entry.label.rstrip(".").split()) or entry.label for entry in entries]
    spellings = {folded(label): label for label, _ in reversed(Counter(typed).most_common())}
    return [replace(entry, label=spellings[folded(label)]) for entry, label in zip(entries, typed, strict=True)]
