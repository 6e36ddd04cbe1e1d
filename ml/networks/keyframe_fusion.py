"""The image stream (R2D-LSTM), the video stream (R3D) and their two fusions."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ml.networks.backbones import Backbone, Condition
from ml.networks.resnet3d import ResNet3d
from ml.settings.keyframe_fusion import KeyframeSettings

# Late fusion starts by averaging the streams' scores for each label, scaled so that agreement is near certainty.
FIRST_GAIN = 6.0


class Streams(nn.Module):
    """Turns the keyframes, the clips or both into a vector for each clip. It passes on what it has no network for."""

    def __init__(self, image: Backbone | None, video: ResNet3d | None) -> None:
        super().__init__()
        self.image, self.video = image, video

    def forward(self, window: Mapping[str, Tensor]) -> dict[str, Tensor]:
        found = dict(window)
        if self.image:
            keyframes = window["image"]
            found["image"] = self.image(self.image.pixels(keyframes.flatten(0, 1))).unflatten(0, keyframes.shape[:2])
        if self.video:
            found["video"] = self.video(window["video"].flatten(0, 1)).unflatten(0, window["video"].shape[:2])
        return found


class Classifier(nn.Module):
    """Each clip is scored, and the scores are averaged. A fusion learns from the streams without changing them."""

    def __init__(self, widths: Mapping[str, int], labels: int, settings: KeyframeSettings) -> None:
        super().__init__()
        self._fusion, hidden, video_weight = settings.fusion, settings.hidden, settings.video_weight
        self.condition = Condition(settings.dropout)
        if "image" in widths:
            self.lstm = nn.LSTM(widths["image"], hidden, num_layers=2, batch_first=True)
        sizes = {name: hidden if name == "image" else width for name, width in widths.items()}
        self.scores = nn.ModuleDict({name: nn.Linear(size, labels) for name, size in sizes.items()})
        if settings.fusion == "early":
            first, second = nn.Linear(sum(sizes.values()), 2 * hidden), nn.Linear(2 * hidden, hidden)
            self.fuse: nn.Module = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(hidden, labels))
        if settings.fusion == "late":
            self.fuse = nn.Linear(2 * labels, labels)
            shares = torch.cat([share * torch.eye(labels) for share in (1 - video_weight, video_weight)], 1)
            self.fuse.load_state_dict({"weight": FIRST_GAIN * shares, "bias": torch.zeros(labels)})

    def forward(self, window: Mapping[str, Tensor]) -> tuple[Tensor, ...]:
        features = {name: self.condition(window[name]) for name in self.scores}
        if "image" in features:
            features["image"] = self.lstm(features["image"])[0]
        logits = [scores(features[name]) for name, scores in self.scores.items()]
        if self._fusion == "early":
            logits.insert(0, self.fuse(torch.cat(list(features.values()), -1).detach()))
        if self._fusion == "late":
            logits.insert(0, self.fuse(torch.cat([each.softmax(-1) for each in logits], -1).detach()))
        return tuple(each.mean(1) for each in logits)
