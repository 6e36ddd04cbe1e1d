"""Labelled footage, however it was listed."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    source: str  # the recording that it was cut from; no recording is on both sides of a split
    start_s: float = 0.0
    end_s: float | None = None  # None is the end of the clip


@dataclass(frozen=True)
class Skipped:
    name: str
    cause: str


@dataclass(frozen=True)
class DataSet:
    name: str
    train: list[Example]
    test: list[Example]  # may be empty; it never chooses an epoch or a setting
    skipped: list[Skipped] = field(default_factory=list)
