"""Which labels of a data set `rescue` can be taught. Imports no networks, so that it is checked before any work."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ml.errors import BadDataSet
from ml.training.metrics import NOTHING
from ml.types import ALERTS, PERSON_LABELS

LEAST_EXAMPLES = 3  # with fewer, there is no telling how alike a label's scenes are
NEVER_TAUGHT = (*PERSON_LABELS, *ALERTS)  # they are about one person or a zone, and the head sees the whole scene


@dataclass(frozen=True)
class Syllabus:
    counts: Counter[str]  # of training examples

    @classmethod
    def of(cls, labels: Iterable[str]) -> Self:
        return cls(Counter(labels))

    @property
    def taught(self) -> list[str]:
        enough = sorted(label for label, count in self.counts.items() if count >= LEAST_EXAMPLES)
        return [label for label in enough if label not in (*NEVER_TAUGHT, NOTHING)]

    @property
    def heard(self) -> list[str]:
        """The labels on which the head has a say. One negative example is enough."""
        return self.taught + [NOTHING] * (NOTHING in self.counts)

    @property
    def rivals(self) -> list[str]:
        """The head learns these too, but only so that it does not take them for a taught label."""
        return sorted(self.counts.keys() - set(self.heard))

    def check(self) -> None:
        if not self.taught:
            have = ", ".join(f"{label} has {n}" for label, n in self.counts.most_common() if label not in NEVER_TAUGHT)
            raise BadDataSet(
                f"There are too few examples to teach from. An action needs {LEAST_EXAMPLES} in the training part, "
                f"and {have or 'it has none'}. Confirm, relabel or add more events."
            )
        if len(self.counts) < 2:
            raise BadDataSet(
                f"Every training example is {self.taught[0]}, so there is nothing to tell it from. "
                "Reject some false events, or confirm some of another kind."
            )
