"""What a window shows, from two networks that match pictures to phrases.

SigLIP judges one frame and is the better judge of objects. X-CLIP sees eight frames and so sees movement, at twice
the cost, so it is asked only when SigLIP suspects something.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.actions.phrases import EVERYDAY
from ml.vision.embeddings import Embedder
from ml.vision.runtime import Array
from ml.vision.vocabulary import Vocabulary
from ml.vision.windows import Window

NONE = ""
SUSPECTED = 0.1
MOVEMENT_WEIGHT = 0.3
# Below this SigLIP logit a phrase does not describe the picture, however well it does against the others.
LEAST_FIT = -8.0
SAME_MEANING = 0.85  # product of two phrases' embeddings


@dataclass(frozen=True)
class Verdict:
    share: float  # against the other labels and everyday scenes
    fit: float  # SigLIP's logit for the label's best phrase, which needs no competitor

    def reaches(self, bar: "Verdict") -> bool:
        return self.share >= bar.share and self.fit >= bar.fit


class SceneJudge:
    def __init__(self, stills: Embedder, windows: Embedder, labels: Mapping[str, Sequence[str]], fixed: bool) -> None:
        """`fixed` says that the labels are the same for every clip, so their embeddings may be kept on disk."""
        self._stills, self._windows = stills, windows
        self._labels = list(labels)
        own = [phrase for group in labels.values() for phrase in group]
        phrases = [
            np.vstack([each.fixed(own) if fixed else each.embed(own), each.fixed(EVERYDAY)])
            for each in (stills.text, windows.text)
        ]
        # An everyday scene that says what a user's label says must not compete with it.
        rivals = fixed | ((phrases[0][len(own) :] @ phrases[0][: len(own)].T).max(1) < SAME_MEANING)
        kept = np.r_[np.ones(len(own), bool), rivals]
        self._still_phrases, self._window_phrases = (each[kept] for each in phrases)
        self._vocabulary = Vocabulary({**labels, NONE: np.array(EVERYDAY)[rivals].tolist()})

    def embed(self, window: Window, region: Array | None) -> Array:
        return self._stills.pictures(window.still(region))

    def judge(
        self, window: Window, region: Array | None, trusted: Collection[str] = (), embedding: Array | None = None
    ) -> dict[str, Verdict]:
        """Labels in `trusted` are checked some other way, and get no second opinion for their own sake.

        `embedding` is for a caller that has it from `embed` already.
        """
        embedding = self.embed(window, region) if embedding is None else embedding
        logits = self._stills.scored(embedding, self._still_phrases)
        shares, fits = self._vocabulary.shares(logits), self._vocabulary.best(logits)
        if any(shares[label] > SUSPECTED and fits[label] > LEAST_FIT for label in self._labels if label not in trusted):
            moving = self._windows.logits(window.frames(region), self._window_phrases)
            shares = self._vocabulary.shares((1 - MOVEMENT_WEIGHT) * logits + MOVEMENT_WEIGHT * moving)
        return {label: Verdict(shares[label], fits[label]) for label in self._labels}
