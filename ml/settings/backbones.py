"""What the two architectures that read pictures through timm backbones have in common."""

from typing import Annotated

from pydantic import Field

from ml.settings.training import TrainingSettings

# An architecture and a tag. timm reads anything else as an address or a folder, which a bundle must not name.
TimmName = Annotated[str, Field(pattern=r"^[a-z0-9_]+(\.[a-z0-9_]+)?$", max_length=80)]
# For both, chosen by cross-validation on the training part of nine UCF101 classes.
FAST = {"epochs": 20, "learning_rate": 0.002, "label_smoothing": 0.05}


class BackboneSettings(TrainingSettings):
    backbone: TimmName = Field("resnet50.a1_in1k", title="Backbone", description="The timm network that reads frames.")
    size: int = Field(224, ge=32, le=448, title="Picture size", description="Pixels along each side of a frame.")
    pretrained: bool = Field(
        True, title="Pretrained", description="Off gives random weights, to try a shape that cannot be downloaded."
    )
    fine_tune: bool = Field(
        False, title="Fine-tune", description="Train the 2D backbones too. This needs a GPU and many examples."
    )
    saliency: bool = Field(
        False, title="Saliency", description="First cut at shots, cancel the camera's motion and fade the background."
    )
    mirror: bool = Field(
        True, title="Mirror", description="Mirror half of the augmented copies. Turn it off if labels name a side."
    )
    hidden: int = Field(64, ge=4, le=2048, title="LSTM size", description="Units in each layer and direction.")
    dropout: float = Field(0.4, ge=0, le=0.95, title="Dropout", description="Of the backbones' features.")
