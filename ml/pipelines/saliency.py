"""`saliency`: key points on the figure that the saliency map finds, read by an LSTM."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from ml.saliency.overlay import overlay_of
from ml.saliency.points import MIRRORED
from ml.saliency.stages import Stages, point_features
from ml.settings.saliency import SaliencySettings
from ml.training.design import Design, Features, Step
from ml.video.picture import Picture, Size
from ml.vision.runtime import Array

AROUND_CUT_S = 0.1  # left out on both sides: three frames at 25 a second, which a short dissolve spoils
SHORTEST_PART = 0.6  # of a window, in an augmented copy
MOST_ZOOM = 1.25
# Bring the offsets, and the speeds of slow gestures, to about 1. Faster motion is then compressed.
OFFSET_SCALE, SPEED_SCALE = 6.0, 10.0


@dataclass(frozen=True)
class Seen:
    t: float
    cut: bool
    points: Array  # zeros where no figure was found


class Saliency(Design[SaliencySettings]):
    def follow(self, size: Size) -> Callable[[Picture], Step]:
        stages, kind = Stages(size, self.settings), self.settings.points

        def read(picture: Picture) -> Step:
            scene = stages.see(picture.t, picture.rgb(stages.size))
            seen = Seen(picture.t, scene.change.cut, point_features(scene, kind))
            return Step(seen, {"saliency": overlay_of(scene, size)}, cut=seen.cut, empty=not scene.figure.any())

        return read

    def features(self, values: Sequence[Seen], augment: Generator | None) -> Features:
        # A cut ends a window before it is known, so every window loses its last moments.
        edges_s = [values[-1].t, *(seen.t for seen in values if seen.cut)]
        kept = [seen for seen in values if all(abs(seen.t - edge_s) > AROUND_CUT_S for edge_s in edges_s)]
        points = np.stack([seen.points for seen in kept or values])
        if augment:
            points = self._altered(points, augment)
        steps = max(round(self.settings.window_s * self.settings.rate), 1)
        return {"points": points[np.arange(steps) * len(points) // steps]}

    def _altered(self, points: Array, random: Generator) -> Array:
        length = int(np.ceil(len(points) * random.uniform(SHORTEST_PART, 1)))
        start = random.integers(len(points) - length + 1)
        points = points[start : start + length] * MOST_ZOOM ** random.uniform(-1, 1)
        if self.settings.mirror and random.random() < 0.5:
            points = points[:, MIRRORED[self.settings.points]] * np.array([-1, 1, -1, 1], np.float32)
        return np.asarray(points)

    def network(self, labels: int) -> nn.Module:
        return _PointLstm(self.settings, labels)


class _PointLstm(nn.Module):
    def __init__(self, settings: SaliencySettings, labels: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(4 * len(MIRRORED[settings.points]), settings.hidden, batch_first=True)
        self.answer = nn.Linear(settings.hidden, labels)

    def forward(self, features: dict[str, Tensor]) -> tuple[Tensor]:
        points = features["points"]
        scaled = (points * points.new_tensor([OFFSET_SCALE] * 2 + [SPEED_SCALE] * 2)).asinh()
        states, _ = self.lstm(self.dropout(scaled.flatten(2)))
        return (self.answer(self.dropout(states.mean(1))),)
