"""A model: an architecture with its settings, weights and card. It is stored as a bundle, which is a folder.

A bundle holds `model.json` and any weights as safetensors. Nothing in it is ever run as code.
"""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NotRequired, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import TypedDict

from ml.architectures import ARCHITECTURES, Pipeline
from ml.errors import BadOptions, ModelUnavailable
from ml.settings import Settings
from ml.training.metrics import Epoch, Metrics
from ml.types import Device, Options

MANIFEST, WEIGHTS = "model.json", "weights.safetensors"
MOST_LABELS = 20
LONGEST_LABEL = 120
FPS_RANGE = (0.1, 1000.0)

S = TypeVar("S", bound=Settings)


class Measurement(TypedDict):
    label: str
    measured_on: str
    clips: int
    figure: str


class Card(TypedDict):
    measurements: list[Measurement]
    caveats: list[str]
    not_measured: list[str]
    parts: list[str]  # the pretrained networks and the training data, each with its terms
    evaluation: NotRequired[Metrics]  # on the test part of the data set that it was trained on
    epochs: NotRequired[list[Epoch]]  # the training curve


class Model(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    name: str
    version: str
    architecture: str
    description: str
    settings: dict[str, Any] = {}
    labels: tuple[str, ...] = ()  # that its weights were trained on, in their order
    trained_on: tuple[str, ...] = ()  # the SHA-256 of each clip, so that it is never scored on one
    starter: bool = False  # shipped only so that its architecture can be tried; its events stay out of the inbox
    card: Card
    folder: Path = Field(exclude=True)

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            model = cls.model_validate({**json.loads((folder / MANIFEST).read_bytes()), "folder": folder})
        except OSError as error:
            raise ModelUnavailable(f"This is not a model bundle: it has no readable {MANIFEST}.") from error
        except ValidationError as error:
            cause = error.errors()[0]
            raise ModelUnavailable(f"{MANIFEST} is wrong at {cause['loc'][0]}: {cause['msg']}.") from None
        except (ValueError, TypeError):
            raise ModelUnavailable(f"{MANIFEST} is damaged: it is not a JSON object.") from None
        if model.architecture not in ARCHITECTURES:
            raise ModelUnavailable(f"This version of Onscene has no architecture called {model.architecture!r}.")
        ARCHITECTURES[model.architecture].parse(model.settings)
        return model

    def write(self) -> None:
        (self.folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @property
    def takes_labels(self) -> bool:
        return ARCHITECTURES[self.architecture].takes_labels

    def settings_as(self, kind: type[S]) -> S:
        return kind.model_validate(self.settings)

    def load(self, device: Device = "auto") -> Pipeline:
        """Load the networks, downloading and compiling them first if this machine has not yet done so."""
        pipeline: Pipeline = resolve_name(ARCHITECTURES[self.architecture].pipeline)(self, device)
        return pipeline

    def check(self, options: Options) -> None:
        """Refuse options that cannot work, before any work is queued."""
        if self.takes_labels and not options.labels:
            raise BadOptions(f"The {self.name} model needs labels to look for, separated by commas.")
        if options.labels and not self.takes_labels:
            raise BadOptions(f"The {self.name} model has its own labels. Choose describe to look for yours.")
        if len(options.labels) > MOST_LABELS or any(len(label) > LONGEST_LABEL for label in options.labels):
            raise BadOptions(f"Give at most {MOST_LABELS} labels, of at most {LONGEST_LABEL} characters each.")
        if options.fps is not None and not FPS_RANGE[0] <= options.fps <= FPS_RANGE[1]:
            raise BadOptions("The frame rate must be between {:g} and {:g} a second.".format(*FPS_RANGE))
