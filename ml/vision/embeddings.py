"""Pictures and phrases as unit vectors, whose product says how well a phrase describes a picture."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer

from ml.cache import cached, hub_model
from ml.types import Device
from ml.vision.runtime import SIDE_BY_SIDE, Array, Network, Recipe, load_torch

if TYPE_CHECKING:
    from torch import nn

SIDE = 224
WINDOW_FRAMES = 8


@dataclass(frozen=True)
class Encoder:
    name: str
    repository: str
    revision: str
    module: str  # in ml.vision.modules
    pictures: int  # that make one embedding
    tokens: int
    padding: str
    scale: float  # with `bias`, the model's own line from a product of embeddings to a logit
    bias: float = 0.0
    side: int = SIDE
    side_by_side: int = SIDE_BY_SIDE

    @property
    def folder(self) -> Path:
        return hub_model(self.repository, self.revision)

    @property
    def recipe(self) -> Recipe:
        example = np.zeros((1, self.pictures, self.side, self.side, 3), np.uint8)
        return Recipe(
            f"{self.name}-{self.side}", lambda: self.build(self.module), example, side_by_side=self.side_by_side
        )

    def build(self, module: str) -> "nn.Module":
        from ml.vision import modules

        built: nn.Module = getattr(modules, module)(self.folder)
        return built


XCLIP = Encoder(
    name="xclip-base-patch32",
    repository="microsoft/xclip-base-patch32",
    revision="a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    module="WindowEmbedding",
    pictures=WINDOW_FRAMES,
    tokens=32,
    padding="<|endoftext|>",
    scale=100.0,
    side_by_side=1,  # it is seldom asked, except when it is all that runs
)
SIGLIP = Encoder(
    name="siglip-base-patch16",
    repository="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    module="StillEmbedding",
    pictures=1,
    tokens=64,
    padding="</s>",
    scale=117.3,
    bias=-12.9,
)
# Half the work, for crops of one person. Any smaller, and it no longer knows what it sees.
SMALL_SIGLIP = replace(SIGLIP, side=160)


class Embedder:
    def __init__(self, encoder: Encoder, device: Device) -> None:
        self._encoder = encoder
        self._network = encoder.recipe.load(device)
        self.text = TextEmbedder(encoder)

    def pictures(self, pictures: Sequence[Array]) -> Array:
        """One vector, from as many square pictures as the encoder takes."""
        embedding: Array = self.batch([pictures])[0]
        return embedding

    def batch(self, windows: Sequence[Sequence[Array]]) -> Array:
        return self._network(np.array(windows))[0]

    def logits(self, pictures: Sequence[Array], phrases: Array) -> Array:
        return self.scored(self.pictures(pictures), phrases)

    def scored(self, embedding: Array, phrases: Array) -> Array:
        return np.asarray(self._encoder.scale * phrases @ embedding + self._encoder.bias)


class TextEmbedder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed(self, phrases: Sequence[str]) -> Array:
        tokenizer = Tokenizer.from_file(str(self._encoder.folder / "tokenizer.json"))
        padding, length = self._encoder.padding, self._encoder.tokens
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(pad_id=tokenizer.token_to_id(padding), pad_token=padding, length=length)
        return self._network(np.array([encoded.ids for encoded in tokenizer.encode_batch(list(phrases))]))[0]

    def fixed(self, phrases: Sequence[str]) -> Array:
        """Phrases that every analysis uses are embedded once, so that the text network is not even loaded."""
        digest = hashlib.sha256("\n".join(phrases).encode()).hexdigest()[:8]
        name = f"{self._encoder.name}-phrases-{digest}"
        folder = cached(name, lambda folder: np.save(folder / "phrases.npy", self.embed(phrases)))
        embeddings: Array = np.load(folder / "phrases.npy")
        return embeddings

    @cached_property
    def _network(self) -> Network:
        return load_torch(self._encoder.build("TextEmbedding"), "cpu")
