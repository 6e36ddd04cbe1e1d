"""Settings of `two-stream`."""

from typing import ClassVar, Literal

from pydantic import Field

from ml.settings.backbones import FAST, BackboneSettings, TimmName

PAPER = {
    "backbone": "vgg16.tv_in1k",
    "flow_backbone": "vgg16.tv_in1k",
    "flow_size": 224,
    "fine_tune": True,
    "fusion": "mid",
    "flow_weight": 0.5,
    "context": 15,
    "rate": 25.0,
    "window_s": 4.8,
    "hidden": 512,
    "copies": 1,
    "cache_features": False,
    "batch_size": 8,
    "optimizer": "sgd",
    "learning_rate": 0.001,
    "weight_decay": 0.0005,
    "label_smoothing": 0.0,
    "refit": False,
}


class TwoStreamSettings(BackboneSettings):
    PRESETS: ClassVar = {"fast": {**FAST, "window_stride": 2}, "paper": PAPER}
    TRAINED_ONLY = frozenset({"hidden", "dropout", "flow_weight"})

    fusion: Literal["rgb", "flow", "early", "mid", "late"] = Field(
        "late", title="Fusion", description="One stream alone, or both: at the input, at conv3, or at the scores."
    )
    mid_fusion: Literal["sum", "max", "mean"] = Field(
        "sum", title="Mid fusion", description="How the two conv3 maps become one."
    )
    flow_weight: float = Field(0.3, gt=0, lt=1, title="Flow weight", description="Its share of late fusion's score.")
    segments: int = Field(3, ge=1, le=25, title="Segments", description="Equal parts of a window, each giving a frame.")
    stack: int = Field(10, ge=1, le=20, title="Stack (L)", description="Flow fields in one block.")
    context: int = Field(
        5, ge=0, le=40, title="Context (k)", description="More flow fields on either side. 0 is synchronous."
    )
    block_stride: int = Field(5, ge=1, le=20, title="Block stride", description="Frames from one block to the next.")
    flow_backbone: TimmName = Field(
        "resnet18.a1_in1k", title="Flow backbone", description="For flow and late. The others use one backbone."
    )
    flow_size: int = Field(96, ge=32, le=448, title="Flow size", description="Pixels along each side of a flow field.")
