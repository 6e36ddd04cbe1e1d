"""What to train, checked before any work starts. Imports no networks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ml.architectures import ARCHITECTURES
from ml.errors import BadOptions
from ml.settings.training import TrainingSettings
from ml.training.datasets import require_enough
from ml.training.examples import DataSet


def training_settings(architecture: str, values: Mapping[str, Any]) -> TrainingSettings:
    trainable = [name for name, each in ARCHITECTURES.items() if each.trainable]
    if architecture not in trainable:
        raise BadOptions(f"{architecture!r} cannot be trained. Choose from {', '.join(trainable)}.")
    settings = ARCHITECTURES[architecture].parse(values)
    assert isinstance(settings, TrainingSettings)
    return settings


@dataclass(frozen=True)
class Plan:
    name: str  # of the model
    architecture: str
    settings: TrainingSettings
    data: DataSet

    @classmethod
    def checked(cls, name: str, architecture: str, values: Mapping[str, Any], data: DataSet) -> Self:
        settings = training_settings(architecture, values)
        require_enough(data.train)
        return cls(name, architecture, settings, data)
