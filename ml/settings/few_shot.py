"""Settings of `few-shot`. No paper describes it, so its two presets are the same."""

from typing import Literal

from pydantic import Field

from ml.settings.training import TrainingSettings

HEAD = {"epochs": 60, "learning_rate": 0.01, "weight_decay": 0.1, "label_smoothing": 0.0, "validation_share": 0.0}
PRESET = {**HEAD, "rate": 5.0, "window_s": 3.0}


class FewShotSettings(TrainingSettings):
    PRESETS = dict.fromkeys(("fast", "paper"), PRESET)

    encoder: Literal["xclip", "siglip"] = Field(
        "xclip", title="Encoder", description="xclip reads eight frames of a window. siglip reads one, and is faster."
    )
