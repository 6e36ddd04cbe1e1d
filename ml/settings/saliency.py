"""The settings of `saliency`. The defaults are the `fast` preset."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from ml.settings import Settings
from ml.settings.training import TrainingSettings

Points = Literal["contour", "body"]


class StageSettings(Settings):
    """All that comes before the key points."""

    flow: Literal["dis", "lucas-kanade"] = Field(default="dis", title="Optical flow", description="DIS is the faster.")
    picture_height: int = Field(
        default=96,
        ge=48,
        le=480,
        title="Picture height",
        description="In pixels, at 4:3. Other shapes get as many pixels.",
    )
    cancel_camera: bool = Field(
        default=True, title="Cancel camera motion", description="Subtracts the densest cluster of the flow."
    )
    flow_power: float = Field(default=1.32, ge=1, le=10, title="Power of the flow", description="In the saliency map.")
    difference_power: float = Field(
        default=1.0, ge=0, le=10, title="Power of the frame difference", description="With 0, the map is plain flow."
    )
    window_side: int = Field(
        default=64,
        ge=32,
        le=480,
        title="Segmentation size",
        description="A larger moving region is shrunk to this side.",
    )
    contour_steps: int = Field(
        default=4, ge=1, le=100, title="Active contour steps", description="At most, for each picture."
    )
    colour_thresholds: int = Field(
        default=2, ge=1, le=7, title="Colour thresholds", description="For each of red, green, blue."
    )


FAST = {"window_s": 2.0, "copies": 7, "epochs": 48, "batch_size": 16, "validation_share": 0.0, "weight_decay": 0.1}
# Every frame of UCF101, at its own size.
PAPER = {"flow": "lucas-kanade", "rate": 25.0, "picture_height": 240, "window_side": 128, "contour_steps": 10}


class SaliencySettings(StageSettings, TrainingSettings):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {"fast": FAST, "paper": {**FAST, **PAPER}}
    TRAINED_ONLY = frozenset({"hidden", "dropout"})

    points: Points = Field(
        default="contour",
        title="Key points",
        description="65 along the contour, or 15 on a whole body seen from the front.",
    )
    mirror: bool = Field(
        default=True,
        title="Mirror",
        description="Mirror half of the augmented copies. Turn it off if labels name a side.",
    )
    hidden: int = Field(default=64, ge=4, le=1024, title="LSTM size", description="Its number of hidden units.")
    dropout: float = Field(default=0.3, ge=0, le=0.9, title="Dropout", description="Before and after the LSTM.")
