"""The pretrained networks as torch modules that take 8-bit RGB pictures or tokens, ready to run or convert."""

import json
from math import isqrt
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForObjectDetection
from transformers.utils import logging

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CENTRED = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)

logging.set_verbosity_error()
logging.disable_progress_bar()


def _pretrained(loader: Any, folder: Path, **more: Any) -> Any:
    return loader.from_pretrained(folder, use_safetensors=True, trust_remote_code=False, local_files_only=True, **more)


class Pixels(nn.Module):
    """From bytes with the channel last to standardised floats with the channel first."""

    def __init__(self, mean: tuple[float, ...], deviation: tuple[float, ...]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(3, 1, 1))
        self.deviation = nn.Buffer(255 * torch.tensor(deviation).view(3, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        return (images.movedim(-1, -3).float() - self.mean) / self.deviation


class Objects(nn.Module):
    """For each of the detector's queries: the probability of each class, and a centre and size in 0 to 1."""

    def __init__(self, folder: Path, **loading: Any) -> None:
        super().__init__()
        asked = json.loads((folder / "preprocessor_config.json").read_bytes())
        levels = (
            (asked["image_mean"], asked["image_std"]) if asked.get("do_normalize", True) else ((0, 0, 0), (1, 1, 1))
        )
        self.pixels = Pixels(*levels)
        self.detector = _pretrained(AutoModelForObjectDetection, folder, **loading)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        found = self.detector(pixel_values=self.pixels(images))
        # DETR's kin have one more class, for "nothing". The others score each class by itself.
        exclusive = len(self.detector.config.id2label) < found.logits.shape[-1]
        return found.logits.softmax(-1) if exclusive else found.logits.sigmoid(), found.pred_boxes


class WindowEmbedding(nn.Module):
    """X-CLIP's embedding of each window of eight frames."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.pixels = Pixels(*IMAGENET)
        self.model = _pretrained(AutoModel, folder)

    def forward(self, frames: Tensor) -> tuple[Tensor]:
        return (normalize(self.model.get_video_features(self.pixels(frames)).pooler_output),)


class StillEmbedding(nn.Module):
    """SigLIP's embedding of each window of one picture, which may be smaller than those that it was trained on."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.pixels = Pixels(*CENTRED)
        self.model = _pretrained(AutoModel, folder).vision_model

    def forward(self, windows: Tensor) -> tuple[Tensor]:
        patches = self.model.embeddings.patch_embedding(self.pixels(windows[:, 0]))
        places = self.model.embeddings.position_embedding.weight
        # A smaller grid gets the nearest positions that the network knows, which it reads better than blends of them.
        known, wanted = isqrt(len(places)), int(patches.shape[-1])
        nearest = [int((index + 0.5) * known / wanted) for index in range(wanted)]
        places = places[torch.tensor([row * known + column for row in nearest for column in nearest])]
        tokens = self.model.encoder(patches.flatten(2).transpose(1, 2) + places).last_hidden_state
        return (normalize(self.model.head(self.model.post_layernorm(tokens))),)


class TextEmbedding(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = _pretrained(AutoModel, folder)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        return (normalize(self.model.get_text_features(tokens).pooler_output),)
