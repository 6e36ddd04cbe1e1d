"""The paper's stages as a step in front of another architecture: shots, camera cancellation and the moving figure."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ml.saliency import regions
from ml.saliency.stages import Scene, Stages
from ml.saliency.temporal import camera_flow
from ml.settings.saliency import StageSettings
from ml.video.picture import Image, Picture, Size
from ml.vision.motion import SAMPLE_STEP_S
from ml.vision.runtime import Array

MARGIN = 4  # working pixels kept around the figure, for its errors and for its move until the next look
BACKGROUND = 0.25  # the strength left to the rest. A little stays, because segmentation can miss the person.
GREY = 115  # ImageNet's mean, which a backbone reads as nothing


@dataclass(frozen=True)
class Focus:
    cut: bool  # the first picture of a shot
    weights: Array  # 1 on the figure, and everywhere while nothing moves
    camera_per_s: Array  # the flow that the camera gives, in working pixels a second

    @classmethod
    def on(cls, scene: Scene) -> "Focus":
        kept = regions.grown(scene.figure | scene.region, MARGIN) if scene.region.any() else 1 - scene.region
        weights = BACKGROUND + (1 - BACKGROUND) * cv2.blur(kept.astype(np.float32), (MARGIN + 1, MARGIN + 1))
        camera = camera_flow(scene.change.camera, (kept.shape[1], kept.shape[0]))
        return cls(scene.change.cut, weights, camera / max(scene.change.step_s, 1e-3))

    def rgb(self, image: Image) -> Image:
        """The whole picture, at any size, with its background faded."""
        weights = cv2.resize(self.weights, image.shape[1::-1])
        return np.asarray(cv2.blendLinear(image, np.full_like(image, GREY), weights, 1 - weights), np.uint8)

    def flow(self, flow: Array, step_s: float) -> Array:
        """The whole picture's flow over `step_s`, at any size, less the camera's part, with its background faded."""
        size = flow.shape[1::-1]
        scale = np.divide(size, self.weights.shape[::-1], dtype=np.float32)
        own: Array = flow - cv2.resize(self.camera_per_s, size) * scale * step_s
        return own * cv2.resize(self.weights, size)[..., None]


class Preprocessing:
    """For one clip, of this displayed size. Give it the pictures in order; it looks afresh 10 to 16 times a second."""

    def __init__(self, size: Size) -> None:
        self._stages = Stages(size, StageSettings())
        self._latest: tuple[float, Focus] | None = None

    def see(self, picture: Picture) -> Focus:
        if self._latest and picture.t - self._latest[0] < SAMPLE_STEP_S:
            return replace(self._latest[1], cut=False)
        self._latest = picture.t, Focus.on(self._stages.see(picture.t, picture.rgb(self._stages.size)))
        return self._latest[1]
