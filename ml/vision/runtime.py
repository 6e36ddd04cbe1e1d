"""Running a torch module where it is fastest: through OpenVINO on a CPU, in half precision on CUDA.

A module is converted once and kept in the cache folder, so later starts on a CPU never import torch.
"""

import logging
import os
import warnings
from collections.abc import Callable, Iterable
from ctypes.util import find_library
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import openvino as ov
from numpy.typing import NDArray

from ml.cache import cached
from ml.errors import ModelUnavailable
from ml.types import Device

if TYPE_CHECKING:
    from torch import nn

Array = NDArray[Any]
Network = Callable[[Array], tuple[Array, ...]]

# Most models are made of the same networks, which take a gigabyte, so those that are loaded together share them.
_in_use: WeakValueDictionary[tuple[str, bool], Network] = WeakValueDictionary()


@dataclass(frozen=True)
class Recipe:
    """How to make a network of one input. `name` is its place in the cache, so it changes whenever the network does."""

    name: str
    build: Callable[[], "nn.Module"]
    example: Array
    free_axes: tuple[int, ...] = ()
    int8_samples: Callable[[], Iterable[Array]] | None = None  # inputs on which to quantise its backbone

    def converted(self) -> Path:
        return cached(f"{self.name}-openvino-{ov.__version__.split('-')[0]}", self._convert) / "network.xml"

    def load(self, device: Device) -> Network:
        cuda = uses_cuda(device)
        network = _in_use.get((self.name, cuda))
        if network is None:
            network = load_torch(self.build(), "cuda") if cuda else load_openvino(self.converted())
            _in_use[self.name, cuda] = network
        return network

    def _convert(self, folder: Path) -> None:
        import torch

        shape = [-1 if axis in self.free_axes else side for axis, side in enumerate(self.example.shape)]
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            model = ov.convert_model(self.build().eval(), example_input=torch.from_numpy(self.example), input=[shape])
            if self.int8_samples:
                model = _quantise_backbone(model, list(self.int8_samples()))
        ov.save_model(model, folder / "network.xml")


def _quantise_backbone(model: ov.Model, samples: list[Array]) -> ov.Model:
    import nncf

    nncf.set_log_level(logging.ERROR)
    rest = nncf.IgnoredScope(patterns=["^(?!.*backbone).*"], validate=False)
    return nncf.quantize(
        model, nncf.Dataset(samples), preset=nncf.QuantizationPreset.MIXED, subset_size=len(samples), ignored_scope=rest
    )


def uses_cuda(device: Device) -> bool:
    available = False
    # Looking for the driver first spares a machine without one the seconds that importing torch takes.
    if device != "cpu" and find_library("nvcuda" if os.name == "nt" else "cuda"):
        import torch

        available = torch.cuda.is_available()
    if device == "cuda" and not available:
        raise ModelUnavailable("CUDA was asked for, but this machine has no GPU that torch can use.")
    return available


def torch_device(device: Device) -> str:
    return "cuda" if uses_cuda(device) else "cpu"


def load_openvino(path: Path, shape: list[int] | None = None) -> Network:
    core = ov.Core()
    model = core.read_model(path)
    if shape:
        model.reshape(shape)
    # Unpinned threads let several workers, and the web process, share the cores.
    compiled = core.compile_model(model, "CPU", {"ENABLE_CPU_PINNING": False})
    return lambda batch: tuple(compiled(batch).to_tuple())


def load_torch(module: "nn.Module", device: str) -> Network:
    import torch

    module = module.eval().to(device)

    def run(batch: Array) -> tuple[Array, ...]:
        with torch.inference_mode(), torch.autocast(device, torch.float16, enabled=device == "cuda"):
            return tuple(output.float().cpu().numpy() for output in module(torch.from_numpy(batch).to(device)))

    return run
