"""Settings of `keyframe-fusion`."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from ml.settings.backbones import FAST, BackboneSettings, TimmName

# An epoch chosen on a few recordings stops the LSTM too soon.
OWN_FAST = {"fusion": "early", "validation_share": 0.0}
PAPER = {
    "backbone": "resnet101.a1_in1k",
    "clip_backbone": "resnet101.a1_in1k",
    "clip_stride": 1,
    "fine_tune": True,
    "rate": 25.0,
    "window_s": 5.12,
    "hidden": 512,
    "copies": 2,
    "epochs": 25,
    "batch_size": 8,  # of windows, which is the paper's 64 keyframes
    "optimizer": "sgd",
    "learning_rate": 0.1,
    "weight_decay": 0.0,
    "label_smoothing": 0.0,
    "validation_share": 0.25,
    "refit": False,
}


class KeyframeSettings(BackboneSettings):
    PRESETS: ClassVar = {"fast": FAST | OWN_FAST, "paper": PAPER}
    TRAINED_ONLY = frozenset({"hidden", "dropout", "fusion", "video_weight"})

    fusion: Literal["image", "video", "early", "late"] = Field(
        "late", title="Fusion", description="One stream alone, or both: on their features, or on their scores."
    )
    video_weight: float = Field(
        0.5, gt=0, lt=1, title="Video weight", description="Its share of late fusion's score when training starts."
    )
    clip_frames: int = Field(16, ge=2, le=64, title="Clip length", description="Frames that share one keyframe.")
    clip_backbone: TimmName = Field(
        "resnet18.a1_in1k", title="3D backbone", description="The timm ResNet that is inflated to read clips."
    )
    clip_size: int = Field(112, ge=32, le=224, title="Clip size", description="Pixels along each side of a clip.")
    clip_stride: int = Field(
        4, ge=1, le=7, title="Clip stride", description="The stride in time of the 3D network's first layer."
    )
    kinetics_checkpoint: str = Field(
        "", title="Kinetics checkpoint", description="A 3D-ResNets-PyTorch file to load in place of inflating."
    )

    def for_features(self) -> dict[str, Any]:
        return {**super().for_features(), "streams": self.fusion if self.fusion in ("image", "video") else "both"}
