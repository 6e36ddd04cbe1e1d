"""`few-shot`: one linear layer on frozen encoders' embeddings of each window."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from ml.settings.few_shot import FewShotSettings
from ml.training.design import Design, Features, Step, segment_picks
from ml.training.head import Head
from ml.training.loop import Lesson, fit
from ml.training.progress import Work
from ml.types import Device
from ml.video.picture import Image, Picture, Size
from ml.vision.embeddings import SIDE, SIGLIP, XCLIP, Embedder
from ml.vision.runtime import Array

# Each encoder, the length of its embedding, and its line in a card.
ENCODERS = {
    "xclip": (XCLIP, 512, "X-CLIP base by Microsoft, trained on Kinetics-400 (MIT)."),
    "siglip": (SIGLIP, 768, "SigLIP base by Google, trained on WebLI (Apache-2.0)."),
}
# Embeddings have length 1 and lie close together. Unscaled, the weights would take thousands of steps to grow.
SCALE = 10.0


class FewShot(Design[FewShotSettings]):
    def __init__(self, settings: FewShotSettings, device: Device, folder: Path) -> None:
        super().__init__(settings, device, folder)
        self._chosen = [each for name, each in ENCODERS.items() if settings.encoder in (name, "both")]
        self._embedders = {encoder: Embedder(encoder, device) for encoder, _, _ in self._chosen}

    @property
    def parts(self) -> list[str]:
        return [credit for _, _, credit in self._chosen]

    def follow(self, size: Size) -> Callable[[Picture], Step]:
        return lambda picture: Step(picture.rgb((SIDE, SIDE)))

    def features(self, values: Sequence[Image], augment: Generator | None) -> Features:
        pictures = [picture[:, ::-1] for picture in values] if augment else values
        embeddings = [
            embedder.pictures([pictures[pick] for pick in segment_picks(len(values), encoder.pictures, augment)])
            for encoder, embedder in self._embedders.items()
        ]
        return {"embedding": np.concatenate(embeddings) / len(embeddings) ** 0.5}

    def network(self, labels: int) -> nn.Module:
        return _Linear(sum(length for _, length, _ in self._chosen), labels)


class _Linear(nn.Module):
    def __init__(self, length: int, labels: int) -> None:
        super().__init__()
        self.layer = nn.Linear(length, labels)
        nn.init.zeros_(self.layer.weight)
        nn.init.zeros_(self.layer.bias)

    def forward(self, features: dict[str, Tensor]) -> tuple[Tensor]:
        return (self.layer(SCALE * features["embedding"]),)


def fit_head(embeddings: Array, labels: Sequence[int], settings: FewShotSettings) -> Work[Head]:
    """From embeddings that are already at hand, one a row. `labels` count from 0, and each weighs the same."""

    def lesson(embedding: Array, label: int) -> Lesson:
        return Lesson(label, 1, lambda epoch: [{"embedding": embedding}])

    lessons = [lesson(*pair) for pair in zip(embeddings.astype(np.float32), labels, strict=True)]
    fitted = yield from fit(lambda: _Linear(embeddings.shape[1], max(labels) + 1), lessons, [], settings)
    return Head(SCALE * fitted.weights["layer.weight"].numpy(), fitted.weights["layer.bias"].numpy())
