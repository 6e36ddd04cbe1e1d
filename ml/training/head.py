"""The few-shot head: logistic regression on the unit vectors of either encoder. Using one imports no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from ml.vision.runtime import Array


@dataclass(frozen=True)
class Head:
    """`ml.pipelines.few_shot.fit_head` makes one."""

    weight: Array  # labels by the embedding's length
    bias: Array

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def write(self, path: Path) -> None:
        save_file({"weight": self.weight, "bias": self.bias}, path)

    def probabilities(self, embeddings: Array) -> Array:
        """For one embedding, or for a row of them."""
        return np.asarray(softmax(embeddings @ self.weight.T + self.bias, axis=-1))
