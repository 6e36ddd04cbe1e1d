"""Pretrained image networks from timm, by name."""

from collections.abc import Mapping
from typing import Any

import timm
import torch
from timm.models import FeatureListNet
from torch import Tensor, nn

from ml.errors import ModelUnavailable
from ml.networks.weights import backbone_weights
from ml.training.design import Features

CONV3 = 2  # the index of conv3 among the stages that timm lists, in VGG and ResNet alike


class Backbone(nn.Module):
    """The convolutional layers, in two halves that meet after conv3."""

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        network = convolutions(name, pretrained)
        layers, cut = list(network.values()), list(network).index(list(network.return_layers)[CONV3]) + 1
        self.lower, self.upper = nn.Sequential(*layers[:cut]), nn.Sequential(*layers[cut:])
        self.width: int = network.feature_info.channels()[-1]
        self.pixels = Standardise(network.pretrained_cfg["mean"], network.pretrained_cfg["std"])

    @property
    def first(self) -> nn.Conv2d:
        return next(layer for layer in self.lower.modules() if isinstance(layer, nn.Conv2d))

    def pooled(self, conv3: Tensor) -> Tensor:
        vectors: Tensor = self.upper(conv3).mean((2, 3))
        return vectors

    def forward(self, images: Tensor) -> Tensor:
        return self.pooled(self.lower(images))


class Standardise(nn.Module):
    """From bytes with the channel last to floats with the channel second."""

    def __init__(self, mean: tuple[float, ...], deviation: tuple[float, ...]) -> None:
        super().__init__()
        self.mean = nn.Buffer(255 * torch.tensor(mean), persistent=False)
        self.deviation = nn.Buffer(255 * torch.tensor(deviation), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return ((images - self.mean) / self.deviation).movedim(-1, 1)


def convolutions(name: str, pretrained: bool) -> Any:
    """timm's network without its classifier. Random weights are the same each time, as a frozen network's must be."""
    source = _source(name)
    weights = {}
    if pretrained:
        if not source.hf_hub_id:
            raise ModelUnavailable(f"timm has no pretrained weights for {name}.")
        weights = {"file": str(backbone_weights(source.hf_hub_id))}
    unsuited = ModelUnavailable(f"{name} is not a plain stack of convolutional stages. Choose a ResNet or a VGG.")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        try:
            network = timm.create_model(name, pretrained, pretrained_cfg_overlay=weights, features_only=True)
        except RuntimeError as error:
            raise unsuited from error
    if not isinstance(network, FeatureListNet) or network.output_fmt != "NCHW" or len(network.return_layers) <= CONV3:
        raise unsuited
    return network


def credit(name: str, pretrained: bool) -> str:
    terms = _source(name).license or "see its page for the terms"
    return f"{name} from timm ({terms})." if pretrained else f"{name} with random weights."


def _source(name: str) -> Any:
    try:
        if timm.is_model(name):
            return timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    except RuntimeError:  # the architecture has no such tag
        pass
    raise ModelUnavailable(f"timm has no network called {name}.")


class Frozen:
    """Runs a module that takes and returns dictionaries of batches, on one window."""

    def __init__(self, module: nn.Module, device: str) -> None:
        self._module, self._device = module.eval().to(device), device
        for layer in module.modules():
            if isinstance(layer, nn.Conv2d | nn.Conv3d):  # the layout that oneDNN and cuDNN run fastest
                layout = torch.channels_last if isinstance(layer, nn.Conv2d) else torch.channels_last_3d
                layer.weight.data = layer.weight.data.contiguous(memory_format=layout)

    def __call__(self, window: Features) -> Features:
        batch = {name: torch.from_numpy(array)[None].to(self._device) for name, array in window.items()}
        with torch.inference_mode(), torch.autocast(self._device, torch.float16, enabled=self._device == "cuda"):
            found: Mapping[str, Tensor] = self._module(batch)
        return {name: tensor[0].float().cpu().numpy() for name, tensor in found.items()}


class Condition(nn.Module):
    """Pooled features are sparse and skewed. Their roots, scaled to one size, are learnt from fewer examples."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)

    def forward(self, vectors: Tensor) -> Tensor:
        roots = (vectors.float().relu() + 1e-4).sqrt()
        conditioned: Tensor = self.dropout(nn.functional.layer_norm(roots, roots.shape[-1:]))
        return conditioned
