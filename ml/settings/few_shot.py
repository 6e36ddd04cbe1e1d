"""Settings of `few-shot`. No paper describes it, so its two presets are the same."""

from typing import Literal

from pydantic import Field

from ml.settings.training import TrainingSettings

# Adam gives a faint dimension as much weight as a telling one. Plain steps generalise better in cross-validation.
HEAD = {"optimizer": "sgd", "epochs": 60, "learning_rate": 0.02, "weight_decay": 0.0, "label_smoothing": 0.0}
PRESET = {**HEAD, "validation_share": 0.0, "rate": 5.0, "window_s": 3.0}


class FewShotSettings(TrainingSettings):
    PRESETS = dict.fromkeys(("fast", "paper"), PRESET)

    encoder: Literal["both", "xclip", "siglip"] = Field(
        "both", title="Encoder", description="xclip reads eight frames of a window. siglip reads one, and is fastest."
    )
