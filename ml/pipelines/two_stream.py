"""`two-stream`: a frame from each segment and the flow around it, two networks fused, and a Bi-LSTM."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from torch import nn

from ml.networks.backbones import Frozen, credit
from ml.networks.two_stream import Classifier, Streams
from ml.settings.two_stream import TwoStreamSettings
from ml.training.design import Design, Features, Step, segment_picks
from ml.training.pictures import Seen, View, follow_pictures
from ml.types import Device
from ml.video.picture import Picture, Size
from ml.vision.motion import dis_flow
from ml.vision.runtime import Array, torch_device

LEAST_FLOW_SIDE = 128  # flow is measured on at least this many pixels, however small the fields that are kept
BRISK = 0.25  # sides of the picture a second. Faster flow is compressed, so that slow movement shows too.


class TwoStream(Design[TwoStreamSettings]):
    def __init__(self, settings: TwoStreamSettings, device: Device, folder: Path) -> None:
        super().__init__(settings, device, folder)
        streams = Streams(settings)
        self._widths = streams.widths
        self._frozen = None if settings.fine_tune else Frozen(streams, torch_device(device))

    @property
    def parts(self) -> list[str]:
        names = {self.settings.flow_backbone if name == "flow" else self.settings.backbone for name in self._widths}
        return [credit(name, self.settings.pretrained) for name in sorted(names)]

    def follow(self, size: Size) -> Callable[[Picture], Step]:
        return follow_pictures(size, self.settings)

    def features(self, values: Sequence[Seen], augment: Generator | None) -> Features:
        window = sample(values, self.settings, augment)
        return self._frozen(window) if self._frozen else window

    def network(self, labels: int) -> nn.Module:
        classifier = Classifier(self._widths, labels, self.settings)
        return classifier if self._frozen else nn.Sequential(Streams(self.settings), classifier)


def sample(frames: Sequence[Seen], settings: TwoStreamSettings, augment: Generator | None) -> Features:
    """Each segment's frame, and the L + 2k flow fields around it."""
    picks, view = segment_picks(len(frames), settings.segments, augment), View.chosen(augment, settings)
    window = {}
    if settings.fusion != "flow":
        window["rgb"] = np.stack([view.picture(frames[pick].rgb, settings.size) for pick in picks])
    if settings.fusion != "rgb":
        fields = np.stack([view.flow(field, settings.flow_size) for field in flow_fields(frames, settings.flow_size)])
        levels = np.round(127 * np.tanh(fields / BRISK)).astype(np.int8)
        span = settings.stack + 2 * settings.context
        window["flow"] = np.stack([levels[around(pick, span, len(levels))] for pick in picks])
    return window


def around(pick: int, span: int, count: int) -> Array:
    """`span` indices centred on `pick`. They are moved to stay inside the window, and loop if it is too short."""
    return (max(min(pick - span // 2, count - span), 0) + np.arange(span)) % count


def flow_fields(frames: Sequence[Seen], least_side: int) -> list[Array]:
    """From each frame to the next, in sides of the picture a second. A lone frame has one field, of no movement."""
    side, measure = max(least_side, LEAST_FLOW_SIDE), dis_flow()
    greys = [View().picture(cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY), side) for frame in frames]
    fields = []
    for (before, after), pair in zip(pairwise(frames), pairwise(greys), strict=True):
        field, step_s = measure(*pair), after.t - before.t
        fields.append((after.focus.flow(field, step_s) if after.focus else field) / (side * step_s))
    return fields or [np.zeros((side, side, 2), np.float32)]
