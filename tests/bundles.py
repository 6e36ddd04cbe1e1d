"""Small bundles for the catalogue's tests."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file, save_file

from ml.model import WEIGHTS, Model
from tests.stored import event, second
from webapp.catalog.choosing import promote
from webapp.catalog.versions import add_version

CARD = {"measurements": [], "caveats": [], "not_measured": [], "parts": []}


class SaysItsWeights:
    """A pipeline whose one event has the label that its weights point at, which shows whose files a job ran on."""

    def __init__(self, model, device):
        self.label = model.labels[load_file(model.folder / WEIGHTS)["chosen"][0]]

    def run(self, video, options):
        yield second(0, [], [event(label=self.label, person=None)], of=1, main_action=self.label)


def write_bundle(folder, chosen=0, **changes):
    known = {"name": "drills", "version": "1", "architecture": "few-shot", "description": "Ours.", "card": CARD}
    folder.mkdir(exist_ok=True)
    model = Model(**{**known, "labels": ("abseiling", "winching"), "folder": folder, **changes})
    model.write()
    save_file({"chosen": np.array([chosen])}, folder / WEIGHTS)
    return model


def added(**changes):
    with TemporaryDirectory() as folder:
        return add_version(write_bundle(Path(folder), **changes).folder, "trained", None)


def promoted(**changes):
    version = added(**changes)
    promote(version, None)
    return version
