"""Loaded models, kept between jobs, and what this worker tells the system page of them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from ml.architectures import Pipeline
from ml.model import Model
from ml.types import Device
from webapp.catalog.choosing import chosen_version

MOST_LOADED = 2

_loaded: dict[tuple[str, str], Pipeline] = {}  # by name and folder; the one used longest ago comes first
_in_use: list[str] = []
_device = ""


def asked_device() -> Device:
    return cast(Device, os.environ.get("ONSCENE_DEVICE", "auto"))


def load_pipeline(model: Model) -> Pipeline:
    key = f"{model.name} {model.version}", str(model.folder)
    pipeline = _loaded.pop(key, None)
    if pipeline is None:
        if len(_loaded) >= MOST_LOADED:
            default = str(chosen_version())  # it stays, so that an ordinary upload never waits for it to load
            del _loaded[min(_loaded, key=lambda each: each[0] == default)]
        with in_use(key[0]):
            pipeline = model.load(asked_device())
    _loaded[key] = pipeline
    return pipeline


@contextmanager
def in_use(name: str) -> Iterator[None]:
    """Around work on a model that is not kept afterwards, such as training it."""
    global _device
    _device = _device_name()
    _in_use.append(name)
    try:
        yield
    finally:
        _in_use.remove(name)


def holdings() -> dict[str, Any]:
    """For the worker's row. The heartbeat's thread calls this, so it loads nothing."""
    return {"device": _device, "loaded": sorted({*(name for name, _ in _loaded.copy()), *_in_use.copy()})}


@cache
def _device_name() -> str:
    from ml.vision.runtime import uses_cuda

    if not uses_cuda(asked_device()):
        return f"CPU, {os.cpu_count()} cores"
    import torch

    return f"CUDA, {torch.cuda.get_device_name()}"
