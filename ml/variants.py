"""Copying an admin's own detector or RAFT weights into a bundle, so that the version never changes and can travel."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.cache import download_from_hub
from ml.errors import ModelUnavailable

DETECTOR, RAFT = "detector", "raft.safetensors"
DETECTOR_FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def add_detector(bundle: Path, name: str) -> None:
    """`name` is a folder on this machine, or else a Hugging Face id."""
    source, target = Path(name).expanduser(), bundle / DETECTOR
    with TemporaryDirectory() as scratch:
        if not source.is_dir():
            if not HUB_ID.fullmatch(name):
                raise ModelUnavailable(f"{name} is neither a folder on the worker's machine nor a Hugging Face id.")
            source = Path(scratch)
            download_from_hub(name, "main", source)
        if missing := [file for file in DETECTOR_FILES if not (source / file).is_file()]:
            raise ModelUnavailable(f"The detector {name} has no {' and no '.join(missing)}.")
        target.mkdir(exist_ok=True)
        for file in DETECTOR_FILES:
            shutil.copyfile(source / file, target / file)


def add_raft(bundle: Path, weights: Path) -> None:
    """From a checkpoint as torchvision publishes it. Only tensors are read from it, and it is kept as safetensors."""
    import torch
    from safetensors.torch import save_file

    from ml.vision.raft import raft_with

    try:
        tensors = {name: each.clone() for name, each in torch.load(weights, "cpu", weights_only=True).items()}
    except Exception as error:  # The unpickler raises whatever the bytes lead it to.
        raise ModelUnavailable("The RAFT file is not a torch checkpoint that holds only weights.") from error
    save_file(raft_with(tensors).state_dict(), bundle / RAFT)
