"""The architectures and the built-in models. Listing them imports no torch."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from typing_extensions import TypedDict

from ml.errors import BadOptions, ModelUnavailable
from ml.types import Device, Options, Update

if TYPE_CHECKING:
    from ml.video.decode import Video

ARCHITECTURES = {
    "people": "ml.pipelines.people:PeoplePipeline",
    "rescue": "ml.pipelines.rescue:RescuePipeline",
    "describe": "ml.pipelines.describe:DescribePipeline",
}
DEFAULT_MODEL = "rescue"
MOST_LABELS = 20
LONGEST_LABEL = 120
FPS_RANGE = (0.1, 1000.0)


class Pipeline(Protocol):
    """A loaded model. It keeps nothing from one clip to the next."""

    def run(self, video: "Video", options: Options) -> Iterator[Update]: ...


class Measurement(TypedDict):
    label: str
    measured_on: str
    clips: int
    figure: str


class Card(TypedDict):
    measurements: list[Measurement]
    caveats: list[str]
    not_measured: list[str]
    parts: list[str]  # the pretrained networks, each with its training data and terms


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    architecture: str
    description: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    takes_labels: bool = False

    @property
    def card(self) -> Card:
        card: Card = json.loads(files("ml").joinpath("cards", f"{self.name}.json").read_bytes())
        return card

    def load(self, device: Device = "auto") -> Pipeline:
        """Load the networks, downloading and compiling them first if this machine has not yet done so."""
        pipeline: Pipeline = resolve_name(ARCHITECTURES[self.architecture])(device, **self.settings)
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


MODELS = {
    model.name: model
    for model in (
        Model(
            "rescue",
            "1",
            "rescue",
            "Finds people and who is down, and looks for CPR, carrying, oxygen, bandaging, infusion and injection.",
        ),
        Model(
            "people",
            "1",
            "people",
            "Tracks people and labels their posture and speed. Faster, and does not look for care being given.",
        ),
        Model(
            "describe",
            "1",
            "describe",
            "Looks for scenes that you describe in a few English words. A search aid; it does not find people.",
            takes_labels=True,
        ),
        Model(
            "people-paper",
            "1",
            "people",
            "For comparison: people with only the four published rules. It misses more people who are down.",
            settings={"rules": "paper"},
        ),
    )
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise ModelUnavailable(f"There is no model called {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]


def split_labels(text: str) -> tuple[str, ...]:
    """Labels as users type them: separated by commas or lines, with stray spaces and repeats."""
    typed = (" ".join(part.split()) for line in text.splitlines() for part in line.split(","))
    return tuple({label.casefold(): label for label in typed if label}.values())
