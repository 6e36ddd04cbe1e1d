"""What every trainable architecture can be told. Each has its own subclass, with its presets."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from ml.settings import Settings


class TrainingSettings(Settings):
    # Each preset's values, where they differ from the fields' defaults. A value that is given wins over both.
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    # A subclass's fields that only the trained part reads, so that changing them keeps the cached features.
    TRAINED_ONLY: ClassVar[frozenset[str]] = frozenset()

    preset: Literal["fast", "paper"] = Field(
        "fast", title="Preset", description="fast trains on two CPU cores. paper has the paper's sizes."
    )
    rate: float = Field(12.5, ge=1, le=60, title="Frames a second", description="The most frames read each second.")
    window_s: float = Field(
        2.56, ge=0.4, le=10, title="Window", description="Seconds of footage that get one label between them."
    )
    window_stride: int = Field(
        1, ge=1, le=100, title="Window stride", description="Train on one window in this many. Analysis reads all."
    )
    copies: int = Field(
        0, ge=0, le=20, title="Augmented copies", description="Randomly altered copies of each training window."
    )
    cache_features: bool = Field(
        True, title="Cache features", description="Off reads the footage again, newly augmented, in every epoch."
    )
    epochs: int = Field(30, ge=1, le=1000, title="Epochs", description="The most passes over the training part.")
    batch_size: int = Field(32, ge=1, le=1024, title="Batch size", description="Windows in each step.")
    optimizer: Literal["adamw", "sgd"] = Field("adamw", title="Optimizer", description="sgd has a momentum of 0.9.")
    learning_rate: float = Field(
        0.003, gt=0, le=1, title="Learning rate", description="At the first epoch. It then falls along a cosine."
    )
    weight_decay: float = Field(0.01, ge=0, le=10, title="Weight decay", description="More keeps the weights smaller.")
    label_smoothing: float = Field(
        0.1, ge=0, le=0.5, title="Label smoothing", description="More makes the model less sure of itself."
    )
    validation_share: float = Field(
        0.2, ge=0, le=0.5, title="Validation share", description="Of the training recordings, to choose the epoch."
    )
    refit: bool = Field(
        True, title="Refit", description="Once the epoch is chosen, train again with the validation part included."
    )
    seed: int = Field(0, ge=0, lt=2**32, title="Seed", description="The same seed and data give the same model.")

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        return {**cls.PRESETS.get(str(given.get("preset", "fast")), {}), **given} if isinstance(given, dict) else given

    def for_features(self) -> dict[str, Any]:
        """The settings that the features of a window depend on."""
        others = TrainingSettings.model_fields.keys() - {"rate", "window_s", "window_stride"}
        return self.model_dump(exclude=others | self.TRAINED_ONLY)
