"""RAFT, the optical flow of the RGB and thermal paper, from torchvision and a weights file that an admin supplies."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models.optical_flow import raft_large, raft_small

from ml.errors import ModelUnavailable
from ml.types import Device
from ml.video.picture import Image
from ml.vision.modules import CENTRED, Pixels
from ml.vision.runtime import Array, load_torch, torch_device

LEAST_SIDE = 128  # its correlation pyramid needs this much


def raft_with(weights: Mapping[str, Tensor]) -> nn.Module:
    for build in (raft_large, raft_small):
        network: nn.Module = build()
        if _shapes(network.state_dict()) == _shapes(weights):
            network.load_state_dict(weights)
            return network
    raise ModelUnavailable("These are not the weights of torchvision's raft_large or raft_small.")


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in weights.items()}


class _Pair(nn.Module):
    def __init__(self, raft: nn.Module) -> None:
        super().__init__()
        self.pixels, self.raft = Pixels(*CENTRED), raft

    def forward(self, pairs: Tensor) -> tuple[Tensor]:
        return (self.raft(*self.pixels(pairs).unbind(1))[-1].permute(0, 2, 3, 1),)


class Raft:
    def __init__(self, weights: Path, device: Device) -> None:
        self._network = load_torch(_Pair(raft_with(load_file(weights))), torch_device(device))

    def __call__(self, before: Image, after: Image) -> Array:
        """From grey pictures whose sides are multiples of 8."""
        size = before.shape[1], before.shape[0]
        seen = np.maximum(size, LEAST_SIDE)
        pair = [cv2.cvtColor(cv2.resize(grey, seen.tolist()), cv2.COLOR_GRAY2RGB) for grey in (before, after)]
        flow = cv2.resize(self._network(np.stack(pair)[None])[0][0], size, interpolation=cv2.INTER_AREA)
        return np.asarray(flow * size / seen, np.float32)
