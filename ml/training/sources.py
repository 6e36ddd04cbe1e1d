"""Which recording an example was cut from, and splitting so that no recording is on both sides."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from scipy.cluster.hierarchy import DisjointSet

from ml.digests import file_digest
from ml.training.examples import Example

# v_Archery_g08_c01 is the first cut from that class's eighth recording.
UCF101_NAME = re.compile(r"(v_.+_g\d+)_c\d+(?!\d)")
# In April_09_brush_hair_u_nm_np1_ba_goo_0, a recording and a class come before the visible body parts, the camera's
# motion, the number of people, the viewpoint, the quality and the cut.
HMDB51_NAME = re.compile(r"(.+)_[a-z]_[cn]m_np\d+_[a-z]{2}_[a-z]{3}_\d+")


def named_source(file_name: str, label: str) -> str | None:
    """The recording that a UCF101 or HMDB51 file name gives."""
    stem = PurePath(file_name).stem.casefold()
    if match := UCF101_NAME.match(stem):
        return match[1]
    if match := HMDB51_NAME.match(stem):
        return match[1].removesuffix(f"_{label.casefold().replace(' ', '_')}")
    return None


def with_sources(examples: Sequence[Example]) -> list[Example]:
    """Give one source to examples whose files are identical, or whose names or given sources say one recording.

    A source depends only on the files' names and bytes, so it is the same wherever the data set lies.
    """
    contents = {path: file_digest(path) for path in {example.path for example in examples}}
    groups = DisjointSet(contents.values())
    names = set()
    for example in examples:
        for name in filter(None, (example.source, named_source(example.path.name, example.label))):
            names.add(name)
            groups.add(name)
            groups.merge(name, contents[example.path])
    called: dict[str, str] = {}
    for group in groups.subsets():
        called |= dict.fromkeys(group, min(group & names or group))
    return [replace(example, source=called[contents[example.path]]) for example in examples]


def split_by_source(examples: Sequence[Example], share: float, seed: int = 0) -> tuple[list[Example], list[Example]]:
    """The examples that are kept, and about `share` of each label's that are held out, as whole recordings.

    Every label keeps an example, so one that has a single recording has none held out.
    """
    labels_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        labels_of[example.source][example.label] += 1
    totals = Counter(example.label for example in examples)
    wanted = {label: max(round(share * total), 1) for label, total in totals.items()} if share > 0 else {}
    held: Counter[str] = Counter()
    chosen = set()

    def hold(source: str) -> None:
        if source not in chosen and all(held[label] + n < totals[label] for label, n in labels_of[source].items()):
            chosen.add(source)
            held.update(labels_of[source])

    def brings_nearer(source: str) -> bool:
        short = {label: wanted.get(label, 0) - held[label] for label in labels_of[source]}
        return sum(abs(short[label] - n) - abs(short[label]) for label, n in labels_of[source].items()) < 0

    # By hash, so that adding a recording leaves the order of the others as it was.
    shuffled = sorted(labels_of, key=lambda source: hashlib.sha256(f"{seed} {source}".encode()).digest())
    for source in shuffled:
        if brings_nearer(source):
            hold(source)
    for source in sorted(shuffled, key=lambda source: labels_of[source].total()):
        if any(label in wanted and not held[label] for label in labels_of[source]):
            hold(source)
    return [e for e in examples if e.source not in chosen], [e for e in examples if e.source in chosen]
