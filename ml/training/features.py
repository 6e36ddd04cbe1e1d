"""The features of training examples, kept on disk so that the frozen networks see each window once."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from ml.digests import digest, file_digest
from ml.training.design import SUPPLIED, Design, Features
from ml.training.examples import Example
from ml.training.excerpt import Excerpt
from ml.training.progress import Progress, Work
from ml.training.windows import windows

# Raise this when a change to the code changes any architecture's features.
FEATURES_VERSION = 3


class FeatureCache:
    """Copy 0 of an example is as it was filmed, and the others are augmented. Clips are known by their content."""

    def __init__(self, design: Design[Any], bundle: Path, folder: Path) -> None:
        self._design, self._settings, self._folder = design, design.settings, folder
        self.file_digest = cache(file_digest)
        self.key = cache(self._key)
        supplied = [file_digest(path) for path in bundle.glob(SUPPLIED)]
        self._design_key = digest(FEATURES_VERSION, type(design).__name__, self._settings.for_features(), supplied)

    def _key(self, example: Example) -> str:
        return digest(self._design_key, self.file_digest(example.path), float(example.start_s), example.end_s)

    def fill(self, example: Example, progress: Progress) -> Work[int]:
        """Yields `progress` now and after each window, and returns how many windows there are."""
        yield progress
        if not self._settings.cache_features:
            return sum(1 for _ in self._values(example))
        missing = [copy for copy in range(self._settings.copies + 1) if not self._path(example, copy).exists()]
        if missing:
            made: dict[int, list[Features]] = {copy: [] for copy in missing}
            augments = {copy: self._augment(example, copy) for copy in missing}
            for values in self._values(example):
                for copy in missing:
                    made[copy].append(self._design.features(values, augments[copy]))
                yield progress
            for copy, each in made.items():
                self._store(each, self._path(example, copy))
        return sum(1 for _ in self.windows(example, None))

    def windows(self, example: Example, epoch: int | None) -> Iterator[Features]:
        """For an epoch, one of the copies, by turns. For None, the example as it was filmed."""
        if not self._settings.cache_features:
            augment = self._augment(example, 0 if epoch is None or not self._settings.copies else epoch + 1)
            return (self._design.features(values, augment) for values in self._values(example))
        copy = 0 if epoch is None else (epoch + int(self.key(example), 16)) % (self._settings.copies + 1)
        stored = load_file(self._path(example, copy))
        return (dict(zip(stored, arrays, strict=True)) for arrays in zip(*stored.values(), strict=True))

    def _values(self, example: Example) -> Iterator[list[Any]]:
        usable = filter(None, (window.values for window in windows(Excerpt(example), self._design)))
        return islice(usable, 0, None, self._settings.window_stride)

    def _augment(self, example: Example, copy: int) -> np.random.Generator | None:
        return np.random.default_rng([int(self.key(example), 16), copy]) if copy else None

    def _path(self, example: Example, copy: int) -> Path:
        return self._folder / f"{self.key(example)}-{copy}.safetensors"

    def _store(self, made: list[Features], path: Path) -> None:
        """The file appears whole or not at all."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._folder) as scratch:
            draft = Path(scratch, path.name)
            save_file(stacked(made), draft)
            draft.replace(path)


def stacked(windows: list[Features]) -> Features:
    return {name: np.stack([window[name] for window in windows]) for name in windows[0]} if windows else {}
