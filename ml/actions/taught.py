"""What a team has taught `rescue`: a few-shot head, which is heard only on scenes like those that it learnt from.

A head gives one of its labels to any picture, and is often sure of it. So the examples' embeddings are kept, and
each label has a reach: how like its nearest example a picture must be.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ml.errors import ModelUnavailable
from ml.model import WEIGHTS, Model
from ml.training.head import Head
from ml.training.metrics import NOTHING
from ml.types import RESCUE_ACTIONS
from ml.vision.runtime import Array

EXAMPLES = "examples.safetensors"
EMBEDDING_LENGTH = 768  # SigLIP's
POSSIBLE, LIKELY = 1 / 2, 2 / 3  # as probable as all the other labels together, and twice as probable
# Missing real care is worse than a false event, so the phrases are overruled only in much the same scene.
SAME_SCENE = 0.9


@dataclass(frozen=True)
class Sighting:
    label: str
    confidence: float
    strong: bool


@dataclass(frozen=True)
class Taught:
    labels: tuple[str, ...]  # of the head's first rows. Any further rows are rivals, with too few examples to report.
    head: Head
    embeddings: Array
    rows: Array  # for each embedding, its row of the head
    reaches: Array  # for each of `labels`

    @classmethod
    def read(cls, model: Model) -> Self:
        try:
            taught = cls(model.labels, Head.read(model.folder / WEIGHTS), **load_file(model.folder / EXAMPLES))
        except (OSError, SafetensorError, TypeError):
            raise ModelUnavailable(f"The {model.name} model's taught head is missing or damaged.") from None
        if not taught._fits_together():
            raise ModelUnavailable(f"The {model.name} model's taught head does not fit its labels.")
        return taught

    def write(self, folder: Path) -> None:
        self.head.write(folder / WEIGHTS)
        save_file({"embeddings": self.embeddings, "rows": self.rows, "reaches": self.reaches}, folder / EXAMPLES)

    @property
    def own_labels(self) -> list[str]:
        """Those that the team added."""
        return [label for label in self.labels if label not in (*RESCUE_ACTIONS, NOTHING)]

    def revise(self, sightings: list[Sighting], embedding: Array) -> list[Sighting]:
        """What the phrases found in a window, as the head would have it. Labels that it was not taught pass through."""
        probabilities = self.head.probabilities(embedding)
        row = int(probabilities.argmax())
        if row >= len(self.labels) or probabilities[row] < POSSIBLE:
            return sightings
        likeness = (self.embeddings[self.rows == row] @ embedding).max()
        if likeness < self.reaches[row]:
            return sightings
        seen = Sighting(self.labels[row], float(probabilities[row]), bool(probabilities[row] >= LIKELY))
        # CPR is often given together with other care, so it speaks against none.
        if seen.strong and likeness >= SAME_SCENE and seen.label != "cpr":
            sightings = self._overruled(sightings, seen.label)
        if seen.label == NOTHING:
            return sightings
        surest = max([seen, *(s for s in sightings if s.label == seen.label)], key=lambda s: (s.strong, s.confidence))
        return [*(each for each in sightings if each.label != seen.label), surest]

    def _overruled(self, sightings: list[Sighting], label: str) -> list[Sighting]:
        """A scene that people rejected is dropped. One that they named otherwise may show both, so it is doubted."""
        stand = [each for each in sightings if each.label == label or each.label not in self.labels]
        doubted = [Sighting(each.label, each.confidence / 2, False) for each in sightings if each not in stand]
        return stand if label == NOTHING else stand + doubted

    def _fits_together(self) -> bool:
        count = self.head.bias.size
        shapes = self.head.weight.shape, self.head.bias.shape, self.embeddings.shape, self.reaches.shape
        wanted = (count, EMBEDDING_LENGTH), (count,), (self.rows.size, EMBEDDING_LENGTH), (len(self.labels),)
        return (
            shapes == wanted
            and self.rows.ndim == 1
            and count >= len(self.labels)
            and set(self.rows.tolist()) == set(range(count))
        )
