"""What a trainable architecture implements. Training, evaluating and analysing are written once around it.

pictures --follow--> steps --features--> arrays for a window --network--> logits
         frozen, and cached while training                     trained
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from numpy.random import Generator
from torch import nn

from ml.settings.training import TrainingSettings
from ml.types import Device
from ml.video.picture import Picture, Size
from ml.vision.runtime import Array

S = TypeVar("S", bound=TrainingSettings)
Features = dict[str, Array]
SUPPLIED = "supplied.safetensors"  # in a bundle: frozen weights that no hub has


@dataclass(frozen=True)
class Step:
    value: Any  # what `features` needs of one picture; small, because a window's worth is held at once
    marks: Mapping[str, Any] = field(default_factory=dict)  # keys for this picture's frame in the result
    cut: bool = False  # the first picture of a shot; no window reaches back past it
    empty: bool = False  # nothing in it to label; a window of only such steps gets no label


class Design(ABC, Generic[S]):
    """Making one loads its frozen networks. It keeps nothing from one clip to the next."""

    def __init__(self, settings: S, device: Device, folder: Path) -> None:
        """`folder` is the model's bundle."""
        self.settings = settings

    @classmethod
    def prepare(cls, settings: S, folder: Path) -> S:
        """Before training, write SUPPLIED into the bundle, if there are such weights. Returns the settings to store."""
        return settings

    @property
    def parts(self) -> list[str]:
        """For the card: each pretrained network, with its terms."""
        return []

    @abstractmethod
    def follow(self, size: Size) -> Callable[[Picture], Step]:
        """A reader for one clip of this displayed size. It gets the usable pictures in order, at `settings.rate`."""

    @abstractmethod
    def features(self, values: Sequence[Any], augment: Generator | None) -> Features:
        """One window's arrays, whose shapes do not depend on the number of steps.

        There may be a single step, and the last window of a clip may be half as long again as the others.
        With `augment`, make a randomly altered copy.
        """

    @abstractmethod
    def network(self, labels: int) -> nn.Module:
        """A new trained part. It takes a dictionary of batched features, and returns a tuple of logits.

        The first is the answer. Any others come from branches that are trained towards the label as well.
        """


def segment_picks(steps: int, segments: int, augment: Generator | None) -> list[int]:
    """TSN's sampling: a step from each of several equal segments, at its middle or, to augment, anywhere in it."""
    return [int((index + (augment.random() if augment else 0.5)) * steps / segments) for index in range(segments)]
