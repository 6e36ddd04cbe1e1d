"""When and where a clip was recorded, as far as its file says."""

from pathlib import Path

from webapp.analyses.models import Clip


def read_origin(clip: Clip, path: Path) -> None:
    """Fill in a new, unsaved clip's time and place from its file."""
