"""A real model that loads in a moment, for tests of everything but recognition."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.model import Model
from ml.registry import find_model
from webapp.catalog.choosing import make_default, promote
from webapp.catalog.models import Version
from webapp.catalog.versions import add_version


def make_quick_model_the_default():
    """The saliency starter as an admin's own model, so its files are stored as any trained model's are."""
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(find_model("saliency").folder, Path(scratch, "quick")))
        Model.read(folder).model_copy(update={"starter": False}).write()
        version = add_version(folder, Version.Origin.TRAINED, None, name="quick")
    promote(version, None)
    make_default(version.listing, None)
    return version
