"""A 3D ResNet in the layout of Hara, Kataoka and Satoh: inflated from a 2D one, or with their Kinetics weights."""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Literal, cast

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ml.errors import BadOptions, ModelUnavailable
from ml.networks.backbones import Standardise, convolutions

KINETICS = (0.4345, 0.4051, 0.3775), (0.2768, 0.2713, 0.2737)  # the mean and deviation of its colours
CHANGE_GAIN = 4.7  # a change is fainter than the photographs that the filters were made for
Padding = Literal["zeros", "replicate"]


class ResNet3d(nn.Module):
    """From clips, as frames x H x W x 3 bytes each, to one vector each.

    Filters that are only repeated along time are blind to movement, so an inflated network makes a second pass, over
    how the picture changes.
    """

    def __init__(self, name: str, pretrained: bool, first_stride: int, weights: Path | None = None) -> None:
        super().__init__()
        flat = convolutions(name, pretrained and not weights)
        if not isinstance(getattr(flat, "conv1", None), nn.Conv2d) or "layer4" not in flat:
            raise ModelUnavailable(f"{name} cannot be inflated. Choose a plain ResNet, such as resnet18.")
        self._passes = 1 if weights else 2
        self.width: int = self._passes * flat.feature_info.channels()[-1]
        self.pixels = Standardise(*(KINETICS if weights else (flat.pretrained_cfg["mean"], flat.pretrained_cfg["std"])))
        self.layers = nn.Sequential(OrderedDict(flat.items()))
        # Zeros before and after a clip would dim it, which only weights that were trained so expect.
        _inflate(self.layers, "zeros" if weights else "replicate", name)
        first = cast(nn.Conv3d, self.layers.conv1)
        first.stride = (first_stride, 2, 2)
        if not weights:
            first.weight.data = torch.cat([first.weight.data, _for_change(first.weight.data)])
        else:
            try:
                self.layers.load_state_dict(load_file(weights))
            except (OSError, SafetensorError):
                raise ModelUnavailable("The model's Kinetics weights are missing or damaged.") from None
            except RuntimeError:
                cause = f"The Kinetics checkpoint is not a 3D {name}. Set clip_backbone to its depth."
                raise ModelUnavailable(cause) from None

    def forward(self, clips: Tensor) -> Tensor:
        passes = self.layers[0](self.pixels(clips)).unflatten(1, (self._passes, -1)).flatten(0, 1)
        vectors: Tensor = self.layers[1:](passes).mean((2, 3, 4)).reshape(len(clips), self.width)
        return vectors


def convert_checkpoint(checkpoint: Path, weights: Path) -> None:
    """Keep a checkpoint's convolutional layers as safetensors. Nothing in it is run."""
    try:
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        named = {name.removeprefix("module."): tensor for name, tensor in saved.get("state_dict", saved).items()}
        kept = {name: tensor.contiguous() for name, tensor in named.items() if not name.startswith("fc.")}
    except OSError as error:
        raise BadOptions(f"The Kinetics checkpoint cannot be opened: {error.strerror}.") from None
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, AttributeError, ValueError):
        raise BadOptions("The Kinetics checkpoint is damaged, or holds more than plain weights.") from None
    save_file(kept, weights)


class _Conv3d(nn.Conv3d):
    """A 2D filter repeated along time and divided by the repeats, so that a still clip gives the 2D answer."""

    def __init__(self, flat: nn.Conv2d, in_time: Padding) -> None:
        side, stride, padding = flat.kernel_size[0], flat.stride[0], int(flat.padding[0])
        self._repeats = padding if in_time == "replicate" else 0
        around = (padding - self._repeats, padding, padding)
        shape = flat.in_channels, flat.out_channels, side, stride, around
        super().__init__(*shape, groups=flat.groups, bias=False, device="meta")
        self.weight = nn.Parameter(flat.weight.detach().unsqueeze(2).repeat(1, 1, side, 1, 1) / side)

    def forward(self, clips: Tensor) -> Tensor:
        edges = [clips[:, :, :1]] * self._repeats, [clips[:, :, -1:]] * self._repeats
        return super().forward(torch.cat([*edges[0], clips, *edges[1]], 2) if self._repeats else clips)


def _for_change(repeated: Tensor) -> Tensor:
    """The same filters, on the later frames less the earlier ones."""
    frames = repeated.shape[2]
    return repeated * CHANGE_GAIN * (torch.arange(frames) - frames // 2).sign().view(-1, 1, 1)


def _inflate(module: nn.Module, in_time: Padding, name: str) -> None:
    for key, layer in module.named_children():
        if isinstance(layer, nn.Conv2d) and layer.bias is None:
            setattr(module, key, _Conv3d(layer, in_time))
        elif type(layer) is nn.BatchNorm2d:
            norm = nn.BatchNorm3d(layer.num_features, layer.eps)
            norm.load_state_dict(layer.state_dict())
            setattr(module, key, norm)
        elif isinstance(layer, nn.MaxPool2d):
            setattr(module, key, nn.MaxPool3d(3, 2, 1))
        elif next(layer.children(), None):
            _inflate(layer, in_time, name)
        elif not isinstance(layer, nn.ReLU | nn.Identity):
            raise ModelUnavailable(f"{name} cannot be inflated. Choose a plain ResNet, such as resnet18.")
