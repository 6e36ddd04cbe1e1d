"""Loaded models, kept between jobs."""

import os
from typing import cast

from ml.architectures import Pipeline
from ml.model import Model
from ml.types import Device

MOST_LOADED = 2

_loaded: dict[tuple[str, str], Pipeline] = {}  # the one used longest ago comes first


def load_pipeline(model: Model) -> Pipeline:
    key = model.name, model.version
    pipeline = _loaded.pop(key, None)
    if pipeline is None:
        if len(_loaded) >= MOST_LOADED:
            del _loaded[next(iter(_loaded))]
        pipeline = model.load(cast(Device, os.environ.get("ONSCENE_DEVICE", "auto")))
    _loaded[key] = pipeline
    return pipeline
