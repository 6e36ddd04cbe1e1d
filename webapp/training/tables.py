"""A comparison's figures, laid out for its page."""

from dataclasses import dataclass
from math import ceil
from urllib.parse import urlencode

from ml.training.metrics import LabelMetrics, Metrics
from webapp.catalog.models import Version
from webapp.training.models import Comparison
from webapp.training.scores import Scores

SIDES = ("baseline", "candidate")
SHADES = 4


@dataclass(frozen=True)
class Cell:
    said: str
    count: int
    right: bool
    shade: int  # from 0, by its share of the row
    query: str  # that lists its examples


@dataclass(frozen=True)
class Side:
    version: Version
    metrics: Metrics
    frames_per_s: float
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


def sides_of(comparison: Comparison, scores: Scores) -> list[Side]:
    """Both matrices have the same columns, so that they can be read side by side."""
    both = scores.baseline, scores.candidate
    columns = list(dict.fromkeys(label for each in both for label in each["confusion"]["columns"] if label))
    speeds = comparison.baseline_fps, comparison.candidate_fps
    return [
        Side(version, metrics, speed, columns, _rows(side, metrics, columns))
        for side, version, metrics, speed in zip(SIDES, comparison.versions, both, speeds, strict=True)
    ]


def _rows(side: str, metrics: Metrics, columns: list[str]) -> list[tuple[str, list[Cell]]]:
    confusion, rows = metrics["confusion"], []
    for truth, counts in zip(confusion["rows"], confusion["counts"], strict=True):
        given = dict(zip(confusion["columns"], counts, strict=True))
        cells = [
            Cell(said, n, said == truth, ceil(SHADES * n / sum(counts)), urlencode({"truth": truth, side: said}))
            for said in columns
            for n in [given.get(said, 0)]
        ]
        rows.append((truth, cells))
    return rows


def label_pairs(scores: Scores) -> list[tuple[LabelMetrics, LabelMetrics]]:
    return list(zip(scores.baseline["labels"], scores.candidate["labels"], strict=True))
