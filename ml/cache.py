"""Downloaded and compiled models, in the user's cache folder and shared by every data directory."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from ml.errors import ModelUnavailable


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The folder called `name`, filled by `make` the first time. It appears whole or not at all."""
    root = user_cache_path("onscene", appauthor=False, ensure_exists=True)
    folder = root / name
    if folder.exists():
        return folder
    with FileLock(root / f"{name}.lock"):
        if not folder.exists():
            print(f"Preparing {name}, once for this machine.", file=sys.stderr)
            with TemporaryDirectory(dir=root) as scratch:
                made = Path(scratch, name)
                made.mkdir()
                make(made)
                made.rename(folder)
    return folder


def hub_model(repository: str, revision: str) -> Path:
    return cached(f"{repository.replace('/', '--')}-{revision[:8]}", partial(download_from_hub, repository, revision))


def download_from_hub(repository: str, revision: str, folder: Path) -> None:
    """Settings and safetensors only, so that a model brings no code of its own."""
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(repository, revision=revision, local_dir=folder, allow_patterns=["*.json", "*.safetensors"])
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise ModelUnavailable(f"{repository} could not be downloaded from Hugging Face: {error}") from error
