"""A model's bundle as a whole: what identifies it, and as the zip that carries it to another machine."""

import json
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from safetensors import SafetensorError, safe_open

from ml.architectures import ARCHITECTURES
from ml.archives import BadArchive, unzip
from ml.digests import digest, file_digest
from ml.model import LONGEST_LABEL, MANIFEST, Model

MOST_BYTES = 2_000_000_000  # twice the largest of the papers' networks
MOST_FILES = 50
MOST_JSON_BYTES = 16_000_000  # it is read into memory, and the manifest is kept in the database
PICKLES = (".pkl", ".pickle", ".pt", ".pth", ".bin", ".ckpt", ".joblib", ".npy", ".npz")


def files_of(model: Model) -> list[Path]:
    """Its weights and their settings: everything but the manifest."""
    return sorted(path for path in model.folder.rglob("*") if path.is_file() and path != model.folder / MANIFEST)


def size_of(model: Model) -> int:
    return sum(path.stat().st_size for path in (*files_of(model), model.folder / MANIFEST))


def digest_of(model: Model) -> str:
    """Of all that decides its results. Its name, description and card do not."""
    known = model.model_dump(mode="json", include={"architecture", "settings", "labels"})
    for path in files_of(model):
        known[f"/{path.relative_to(model.folder).as_posix()}"] = file_digest(path)
    return digest(known)


def pack(model: Model, archive: Path | IO[bytes]) -> None:
    """Uncompressed, since weights hardly shrink."""
    with ZipFile(archive, "w", strict_timestamps=False) as packed:
        packed.writestr(MANIFEST, model.model_dump_json(indent=2))
        for path in files_of(model):
            packed.write(path, path.relative_to(model.folder))


def unpack(archive: Path | IO[bytes], scratch: Path) -> Model:
    """Into an empty folder. The bundle may lie at the top of the zip, or in its only folder."""
    unzip(archive, scratch, MOST_BYTES, MOST_FILES)
    inside = list(scratch.iterdir())
    return checked(inside[0] if len(inside) == 1 and inside[0].is_dir() else scratch)


def checked(folder: Path) -> Model:
    """A bundle from elsewhere, if it holds nothing but sound JSON and safetensors."""
    files = sorted(path for path in folder.rglob("*") if not path.is_dir())
    for path in files:
        if fault := _fault(path):
            raise BadArchive(f"The bundle is refused: {path.relative_to(folder).as_posix()!r} {fault}.")
    model = Model.read(folder)
    if ARCHITECTURES[model.architecture].trainable and not (model.labels and files_of(model)):
        raise BadArchive(f"The bundle is refused: a {model.architecture} model needs labels and weights.")
    if not all(0 < len(label) <= LONGEST_LABEL for label in model.labels):
        raise BadArchive(f"The bundle is refused: a label must have 1 to {LONGEST_LABEL} characters.")
    return model


def _fault(path: Path) -> str | None:
    if path.suffix in PICKLES:
        return "is in a pickle format, which can run code when it is read. Weights must be safetensors"
    if path.suffix == ".json":
        return _fault_in_json(path)
    if path.suffix != ".safetensors":
        return "is neither JSON nor safetensors, and a bundle holds nothing else"
    try:
        safe_open(path, "numpy")
    except (SafetensorError, OSError) as error:
        return f"is damaged, or is a pickle or another format under a safetensors name ({error})"
    return None


def _fault_in_json(path: Path) -> str | None:
    if path.stat().st_size > MOST_JSON_BYTES:
        return f"is larger than {MOST_JSON_BYTES / 1e6:.0f} MB"
    try:
        plain = json.dumps(json.loads(path.read_bytes()), ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return "is damaged: it is not JSON"
    if b'"auto_map":' in plain:
        return "asks for code of the model's own, which Onscene never runs"
    return "is damaged: it has a NUL character" if rb"\u0000" in plain else None
