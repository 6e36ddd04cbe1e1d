"""`keyframe-fusion`: a 2D ResNet and an LSTM on keyframes, a 3D ResNet on clips, and a fusion of the two."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from torch import nn

from ml.networks.backbones import Backbone, Frozen, credit
from ml.networks.keyframe_fusion import Classifier, Streams
from ml.networks.resnet3d import ResNet3d, convert_checkpoint
from ml.settings.keyframe_fusion import KeyframeSettings
from ml.training.design import SUPPLIED, Design, Features, Step
from ml.training.pictures import Seen, View, follow_pictures
from ml.types import Device
from ml.video.picture import Image, Picture, Size
from ml.vision.runtime import Array, torch_device

BINS = 8  # for each of red, green and blue


class KeyframeFusion(Design[KeyframeSettings]):
    def __init__(self, settings: KeyframeSettings, device: Device, folder: Path) -> None:
        super().__init__(settings, device, folder)
        image = video = None
        if settings.fusion != "video":
            image = Backbone(settings.backbone, settings.pretrained)
        if settings.fusion != "image":
            kinetics = folder / SUPPLIED if settings.kinetics_checkpoint else None
            video = ResNet3d(settings.clip_backbone, settings.pretrained, settings.clip_stride, kinetics)
        self._widths = {name: each.width for name, each in (("image", image), ("video", video)) if each}
        # The paper found that fine-tuning the 3D network overfits, so that one is always frozen.
        self._fine_tunes = settings.fine_tune and image is not None
        self._frozen = Frozen(Streams(None if self._fine_tunes else image, video), torch_device(device))

    @classmethod
    def prepare(cls, settings: KeyframeSettings, folder: Path) -> KeyframeSettings:
        if not settings.kinetics_checkpoint:
            return settings
        checkpoint = Path(settings.kinetics_checkpoint).expanduser()
        convert_checkpoint(checkpoint, folder / SUPPLIED)
        return settings.model_copy(update={"kinetics_checkpoint": checkpoint.name, "clip_stride": 1})

    @property
    def parts(self) -> list[str]:
        settings = self.settings
        inflated = f"inflated from {credit(settings.clip_backbone, settings.pretrained)}"
        supplied = settings.kinetics_checkpoint and f"{settings.kinetics_checkpoint}, under its own terms."
        lines = {
            "image": f"Keyframes: {credit(settings.backbone, settings.pretrained)}",
            "video": f"Clips: {supplied or inflated}",
        }
        return [lines[name] for name in self._widths]

    def follow(self, size: Size) -> Callable[[Picture], Step]:
        return follow_pictures(size, self.settings)

    def features(self, values: Sequence[Seen], augment: Generator | None) -> Features:
        return self._frozen(sample(values, self.settings, augment))

    def network(self, labels: int) -> nn.Module:
        classifier = Classifier(self._widths, labels, self.settings)
        if not self._fine_tunes:
            return classifier
        return nn.Sequential(Streams(Backbone(self.settings.backbone, self.settings.pretrained), None), classifier)


def sample(frames: Sequence[Seen], settings: KeyframeSettings, augment: Generator | None) -> Features:
    """A window's clips, and the keyframe of each."""
    view, images = View.chosen(augment, settings), [frame.rgb for frame in frames]
    count = max(round(settings.window_s * settings.rate / settings.clip_frames), 1)
    clips = [[images[index] for index in clip] for clip in clip_indices(len(images), settings.clip_frames, count)]
    window = {}
    if settings.fusion != "video":
        window["image"] = np.stack([view.picture(clip[keyframe(clip)], settings.size) for clip in clips])
    if settings.fusion != "image":
        window["video"] = np.stack([[view.picture(image, settings.clip_size) for image in clip] for clip in clips])
    return window


def clip_indices(frames: int, length: int, count: int) -> Array:
    """Clips that lie end to end in a full window. In a shorter one they overlap, and loop if they must."""
    starts = np.linspace(0, max(frames - length, 0), count).round().astype(int)
    return np.asarray((starts[:, None] + np.arange(length)) % frames)


def keyframe(clip: Sequence[Image]) -> int:
    """The frame whose colour histogram correlates least with that of the frame before it (equation 1)."""
    histograms = [cv2.calcHist([image], [0, 1, 2], None, [BINS] * 3, [0, 256] * 3).ravel() for image in clip]
    return 1 + int(np.argmin([cv2.compareHist(*pair, cv2.HISTCMP_CORREL) for pair in pairwise(histograms)]))
