"""Measuring any model on labelled examples, by running the pipeline that analyses users' clips."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field

from ml.architectures import Pipeline
from ml.digests import file_digest
from ml.errors import BadOptions, BadVideo
from ml.model import Model
from ml.training.examples import Example, Skipped
from ml.training.excerpt import Excerpt
from ml.training.metrics import NOTHING, Metrics, Prediction, measure
from ml.training.progress import Progress, Work
from ml.types import BY_IMPORTANCE, RESCUE_ACTIONS, Options, Update


@dataclass(frozen=True)
class ScoredUpdate(Update):
    scores: dict[str, float] = field(default_factory=dict)  # each label's probability over the clip so far


@dataclass(frozen=True)
class Evaluation:
    metrics: Metrics
    predictions: list[Prediction]
    skipped: list[Skipped]
    frames_per_s: float  # decoding included; loading the model, and time paused at a yield, left out


def evaluate(model: Model, pipeline: Pipeline, examples: Sequence[Example]) -> Work[Evaluation]:
    """A model that takes labels is given those of the examples. An example that cannot be read is skipped."""
    labels = sorted({example.label for example in examples})
    options = Options(labels=tuple(each for each in labels if model.takes_labels and each.casefold() != NOTHING))
    model.check(options)
    predictions, skipped, speed = [], [], _Speed()
    for done, example in enumerate(examples):
        progress = Progress("measuring", done, len(examples), done / len(examples))
        try:
            updates = speed.timed(pipeline.run(Excerpt(example), options))
            predictions.append((yield from _predict(model, example, updates, labels, progress)))
        except BadVideo as error:
            skipped.append(Skipped(example.path.name, str(error)))
    if not predictions:
        raise BadOptions("There is no readable example to measure the model on.")
    yield Progress("measuring", len(examples), len(examples), 1.0)
    return Evaluation(measure(predictions), predictions, skipped, speed.frames / speed.seconds)


def unseen(examples: Sequence[Example], model: Model) -> list[Example]:
    """Without the clips that the model was trained on, and the others from their recordings."""
    known = set(model.trained_on)
    seen = {path for path in {example.path for example in examples} if known and file_digest(path) in known}
    sources = {example.source for example in examples if example.path in seen}
    return [example for example in examples if example.source not in sources]


def _predict(
    model: Model, example: Example, updates: Iterator[Update], labels: list[str], progress: Progress
) -> Generator[Progress, None, Prediction]:
    spellings = {label.casefold(): label for label in labels} | {label: label for label in labels}

    def spelt(label: str) -> str:
        return spellings.get(label) or spellings.get(label.casefold(), label)

    people: Counter[str] = Counter()
    likely: set[str] = set()
    for update in updates:
        people.update(spelt(person["label"]) for frame in update.frames for person in frame["people"])
        likely.update(spelt(event["label"]) for event in update.events if event["status"] == "likely")
        yield progress
    scores = {spelt(label): p for label, p in update.scores.items()} if isinstance(update, ScoredUpdate) else None
    answer = update.summary["main_action"]
    if scores is None and answer not in RESCUE_ACTIONS:
        taught = [each for each in (answer, *model.labels) if each in model.labels and spelt(each) in likely]
        # What people were doing is an answer only where the data set asks about it. Sitting is never a main action.
        found = [spelt(answer or ""), *(each for each in map(spelt, BY_IMPORTANCE) if each in likely)]
        found += [label for label, _ in people.most_common(1)]
        answer = next(iter(taught + [each for each in found if each in labels]), None)
    return Prediction(example, spelt(answer) if answer else spellings.get(NOTHING), scores, frozenset(likely))


class _Speed:
    frames, seconds = 0, 0.0

    def timed(self, updates: Iterator[Update]) -> Iterator[Update]:
        began = time.perf_counter()
        for update in updates:
            self.seconds += time.perf_counter() - began
            self.frames += len(update.frames)
            yield update
            began = time.perf_counter()
