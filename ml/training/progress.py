"""How far a long piece of work has come. Such work is a generator, so it can be paused or dropped at any yield."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from ml.training.metrics import Epoch

T = TypeVar("T")
Stage = Literal["reading", "training", "refitting", "measuring"]


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int  # examples, or epochs
    total: int
    fraction: float  # of the whole work; it never falls
    epochs: tuple[Epoch, ...] = ()  # while training: the curve so far, with the epochs from before a resume


Work = Generator[Progress, None, T]


def finish(work: Work[T], report: Callable[[Progress], object] = lambda progress: None) -> T:
    """Run to the end, and return the result."""
    while True:
        try:
            progress = next(work)
        except StopIteration as end:
            result: T = end.value
            return result
        report(progress)


def within(work: Work[T], start: float, end: float) -> Work[T]:
    """The same work, as the part of a larger one that lies between two fractions."""
    while True:
        try:
            progress = next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        yield replace(progress, fraction=start + (end - start) * progress.fraction)
