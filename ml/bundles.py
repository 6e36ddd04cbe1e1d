"""A model's bundle as a whole: what identifies it, and as the zip that carries it to another machine."""

import hashlib
import json
from pathlib import Path

from ml.model import MANIFEST, Model


def files_of(model: Model) -> list[Path]:
    """Its weights and their settings: everything but the manifest."""
    return sorted(path for path in model.folder.rglob("*") if path.is_file() and path != model.folder / MANIFEST)


def size_of(model: Model) -> int:
    return sum(path.stat().st_size for path in (*files_of(model), model.folder / MANIFEST))


def digest_of(model: Model) -> str:
    """Of all that decides its results. Its name, description and card do not."""
    known = model.model_dump(mode="json", include={"architecture", "settings", "labels"})
    for path in files_of(model):
        with path.open("rb") as file:
            known[f"/{path.relative_to(model.folder).as_posix()}"] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()
