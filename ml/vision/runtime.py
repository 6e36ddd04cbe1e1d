"""Running a torch module where it is fastest: through OpenVINO on a CPU, in half precision on CUDA.

A module is converted once and kept in the cache folder, so later starts on a CPU never import torch.
"""

import logging
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from ctypes.util import find_library
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
import openvino as ov
from numpy.typing import NDArray

from ml.cache import cached
from ml.errors import ModelUnavailable
from ml.types import Device

if TYPE_CHECKING:
    from torch import nn

Array = NDArray[Any]
# The first axis of the input and of each output is the batch. Any thread may call one.
Network = Callable[[Array], tuple[Array, ...]]

# Two inputs on half the cores each take a quarter less time than one after the other on all of them.
SIDE_BY_SIDE = 2
# With VNNI, 8-bit weights then meet activations that are quantised as they come, which needs no calibration. That is
# faster than bfloat16, and other processors, which unpack the weights, get nearly the same answers.
EIGHT_BITS = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128"}

# These layers of the detector bear activations that are quantised ahead of time, which is faster again.
CALIBRATED_LAYERS = "backbone|input_projection|mlp"
EXACT_LAYERS = "bbox_predictor|class_labels"  # in 8 bits, every box grows by 1% of the picture's height

# Most models are made of the same networks, which take most of a gigabyte, so those loaded together share them.
_in_use: WeakValueDictionary[tuple[str, bool], Network] = WeakValueDictionary()


@dataclass(frozen=True)
class Recipe:
    """How to make a network of one input. `name` is its place in the cache, so it changes whenever the network does."""

    name: str
    build: Callable[[], "nn.Module"]
    example: Array  # a batch of one
    free_axes: tuple[int, ...] = ()
    int8_samples: Callable[[], Iterable[Array]] | None = None  # inputs on which to calibrate it
    side_by_side: int = SIDE_BY_SIDE

    def converted(self) -> Path:
        return cached(f"{self.name}-8-bit-openvino-{ov.__version__.split('-')[0]}", self._convert) / "network.xml"

    def load(self, device: Device) -> Network:
        cuda = uses_cuda(device)
        network = _in_use.get((self.name, cuda))
        if network is None:
            network = _in_use[self.name, cuda] = (
                load_torch(self.build(), "cuda")
                if cuda
                else load_openvino(self.converted(), {**EIGHT_BITS, "NUM_STREAMS": self.side_by_side})
            )
        return network

    def _convert(self, folder: Path) -> None:
        import torch

        shape = [-1 if axis in self.free_axes else side for axis, side in enumerate(self.example.shape)]
        with torch.no_grad(), warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
            model = ov.convert_model(self.build().eval(), example_input=torch.from_numpy(self.example), input=[shape])
            model = _quantised(model, list(self.int8_samples()) if self.int8_samples else [])
        ov.save_model(model, folder / "network.xml")


def _quantised(model: ov.Model, samples: list[Array]) -> ov.Model:
    import nncf

    nncf.set_log_level(logging.ERROR)
    if samples:
        rest = nncf.IgnoredScope(patterns=[f"^(?!.*({CALIBRATED_LAYERS})).*"], validate=False)
        # Without VNNI, sums of products overflow unless the weights give up a bit.
        seven_bits = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)
        model = nncf.quantize(
            model,
            nncf.Dataset(samples),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(samples),
            ignored_scope=rest,
            advanced_parameters=seven_bits,
        )
    exact = nncf.IgnoredScope(types=["Convolution"], patterns=[f".*({EXACT_LAYERS}).*"], validate=False)
    return nncf.compress_weights(model, ignored_scope=exact)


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


def load_openvino(path: Path, settings: Mapping[str, object], outputs: Sequence[int] = ()) -> Network:
    """For a network that takes a batch of one. With `outputs`, the layers that only feed the others are not run."""
    core = ov.Core()
    model = core.read_model(path)
    if outputs:
        model = ov.Model([model.get_results()[index] for index in outputs], model.get_parameters())
    # Unpinned threads let several workers, and the web process, share the cores.
    compiled = core.compile_model(model, "CPU", {"ENABLE_CPU_PINNING": False, **settings})

    # Requests are kept, because ending one hands all free memory back to the system, only to be fetched again.
    spare: deque[ov.InferRequest] = deque()

    def take() -> ov.InferRequest:
        try:
            return spare.pop()
        except IndexError:
            return compiled.create_infer_request()

    def run(batch: Array) -> tuple[Array, ...]:
        requests = [take() for _ in batch]
        for request, each in zip(requests, batch, strict=True):
            request.start_async(each[None])
        for request in requests:
            request.wait()
        answers = _joined([[tensor.data for tensor in request.output_tensors] for request in requests])
        spare.extend(requests)
        return answers

    return run


def load_torch(module: "nn.Module", device: str) -> Network:
    """A batch that does not fit in the GPU's memory is halved until it does, and later ones start from that size."""
    import torch

    module, most = module.eval().to(device), 64

    def answers(batch: Array) -> list[Array]:
        with torch.inference_mode(), torch.autocast(device, torch.float16, enabled=device == "cuda"):
            return [output.float().cpu().numpy() for output in module(torch.from_numpy(batch).to(device))]

    def run(batch: Array) -> tuple[Array, ...]:
        nonlocal most
        while True:
            size = min(most, len(batch))
            try:
                return _joined([answers(batch[start : start + size]) for start in range(0, len(batch), size)])
            except torch.OutOfMemoryError:
                if size == 1:
                    raise ModelUnavailable("The GPU has too little free memory for even one picture.") from None
                most = size // 2

    return run


def _joined(parts: list[list[Array]]) -> tuple[Array, ...]:
    return tuple(np.concatenate(output) for output in zip(*parts, strict=True))
