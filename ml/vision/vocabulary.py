"""Choosing between labels, each described by several phrases."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import softmax

from ml.vision.runtime import Array


class Vocabulary:
    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        self.labels = list(phrases)
        self.phrases = [phrase for group in phrases.values() for phrase in group]
        self._starts = np.cumsum([0, *(len(group) for group in phrases.values())])[:-1]

    def shares(self, logits: Array) -> dict[str, float]:
        """From a score for each phrase to a probability for each label."""
        return dict(zip(self.labels, np.add.reduceat(softmax(logits), self._starts).tolist(), strict=True))

    def best(self, logits: Array) -> dict[str, float]:
        return dict(zip(self.labels, np.maximum.reduceat(logits, self._starts).tolist(), strict=True))
