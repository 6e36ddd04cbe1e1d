"""A model's scores on labelled examples, as plain dictionaries that go into a card. Imports no networks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean

from typing_extensions import TypedDict

from ml.training.examples import Example

NOTHING = "nothing"  # the label of examples in which a model should report no action
LEAST_PROBABILITY = 1e-7  # keeps the loss finite for a label that the model does not have


class Epoch(TypedDict):
    epoch: int  # from 1
    loss: float
    accuracy: float
    validation_loss: float | None
    validation_accuracy: float | None


class LabelMetrics(TypedDict):
    label: str
    examples: int
    precision: float | None  # null when the model never gave this label
    recall: float
    f1: float


class Confusion(TypedDict):
    rows: list[str]  # the true labels
    columns: list[str | None]  # the same, then any other answers; null is no answer
    counts: list[list[int]]


class Metrics(TypedDict):
    examples: int
    correct: int
    accuracy: float
    loss: float | None  # cross-entropy; null for a model that gives no probabilities
    labels: list[LabelMetrics]
    confusion: Confusion


@dataclass(frozen=True)
class Prediction:
    example: Example
    label: str | None  # spelt as the data set spells it, where it has the label
    scores: dict[str, float] | None = None  # a trained model's probability for each of its labels
    likely: frozenset[str] = frozenset()  # the labels of the likely events

    @property
    def correct(self) -> bool:
        return self.label == self.example.label


def measure(predictions: Sequence[Prediction]) -> Metrics:
    pairs = Counter((each.example.label, each.label) for each in predictions)
    true, given = Counter(each.example.label for each in predictions), Counter(each.label for each in predictions)
    rows = sorted(true)
    columns = [*rows, *sorted(given.keys() - true.keys(), key=lambda label: (label is None, label))]
    chances = [each.scores.get(each.example.label, 0.0) for each in predictions if each.scores]
    correct = sum(each.correct for each in predictions)
    return Metrics(
        examples=len(predictions),
        correct=correct,
        accuracy=correct / len(predictions),
        loss=fmean(-log(max(chance, LEAST_PROBABILITY)) for chance in chances) if chances else None,
        labels=[
            LabelMetrics(
                label=label,
                examples=true[label],
                precision=pairs[label, label] / given[label] if given[label] else None,
                recall=pairs[label, label] / true[label],
                f1=2 * pairs[label, label] / (true[label] + given[label]),
            )
            for label in rows
        ],
        confusion=Confusion(rows=rows, columns=columns, counts=[[pairs[row, c] for c in columns] for row in rows]),
    )
