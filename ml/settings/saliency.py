"""The settings of `saliency`. The defaults are the `fast` preset."""

from typing import Literal

from pydantic import Field

from ml.settings import Settings


class StageSettings(Settings):
    """All that comes before the key points."""

    flow: Literal["dis", "lucas-kanade"] = Field("dis", title="Optical flow", description="DIS is the faster.")
    picture_height: int = Field(
        96, ge=48, le=480, title="Picture height", description="In pixels, at 4:3. Other shapes get as many pixels."
    )
    cancel_camera: bool = Field(
        True, title="Cancel camera motion", description="Subtracts the densest cluster of the flow."
    )
    flow_power: float = Field(1.32, ge=1, le=10, title="Power of the flow", description="In the saliency map.")
    difference_power: float = Field(
        1.0, ge=0, le=10, title="Power of the frame difference", description="With 0, the map is plain flow."
    )
    window_side: int = Field(
        64, ge=32, le=480, title="Segmentation size", description="A larger moving region is shrunk to this side."
    )
    contour_steps: int = Field(4, ge=1, le=100, title="Active contour steps", description="At most, for each picture.")
    colour_thresholds: int = Field(
        2, ge=1, le=7, title="Colour thresholds", description="For each of red, green, blue."
    )
