"""The built-in models. Listing them imports no torch."""

from pathlib import Path

from ml.errors import ModelUnavailable
from ml.model import MANIFEST, Model

BUILT_IN = Path(__file__).parent / "builtin"
DEFAULT_MODEL = "rescue"
NAMES = ("rescue", "people", "describe", "people-paper", "two-stream", "keyframe-fusion", "saliency")
MODELS = {name: Model.read(BUILT_IN / name) for name in NAMES}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise ModelUnavailable(f"There is no model called {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]


def open_model(name_or_folder: str) -> Model:
    """For the command line. A bundle wins over a built-in model of its folder's name: the user made it to use it."""
    folder = Path(name_or_folder)
    if (folder / MANIFEST).is_file() or (folder.is_dir() and name_or_folder not in MODELS):
        return Model.read(folder)
    return find_model(name_or_folder)


def split_labels(text: str) -> tuple[str, ...]:
    """Labels as users type them: separated by commas or lines, with stray spaces and repeats."""
    typed = (" ".join(part.split()) for line in text.splitlines() for part in line.split(","))
    return tuple({label.casefold(): label for label in typed if label}.values())
